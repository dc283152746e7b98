# What find_package(oilproof) gives:
#
#   oilproof::oilproof   the library, with oilproof.h and oilproof_nist.h
#   oilproof::SET        the same, with that set's api.h, as in oilproof::uov-r3-Ip-pkc

if(TARGET oilproof::oilproof)
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/oilproofInstalled.cmake")
# The real path, since CMake may have come through a link such as /lib.
get_filename_component(_oilproof_libdir "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_oilproof_libdir "${_oilproof_libdir}/../.." ABSOLUTE)
get_filename_component(_oilproof_includes "${_oilproof_libdir}/${_oilproof_includes}" ABSOLUTE)

add_library(oilproof::oilproof SHARED IMPORTED)
set_target_properties(oilproof::oilproof PROPERTIES
  IMPORTED_LOCATION "${_oilproof_libdir}/${_oilproof_soname}"
  IMPORTED_SONAME "${_oilproof_soname}"
  INTERFACE_INCLUDE_DIRECTORIES "${_oilproof_includes}")

foreach(_oilproof_set IN LISTS _oilproof_sets)
  add_library(oilproof::${_oilproof_set} INTERFACE IMPORTED)
  set_target_properties(oilproof::${_oilproof_set} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_oilproof_includes}/oilproof/${_oilproof_set}"
    INTERFACE_LINK_LIBRARIES oilproof::oilproof)
endforeach()
