# A release keeps the interface of every earlier one, so it serves any request up to its version.

include("${CMAKE_CURRENT_LIST_DIR}/oilproofInstalled.cmake")
set(PACKAGE_VERSION "${_oilproof_version}")

if(PACKAGE_FIND_VERSION VERSION_LESS_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
