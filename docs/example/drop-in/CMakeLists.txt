cmake_minimum_required(VERSION 3.16)
project(example C)

find_package(oilproof 0.1 REQUIRED)
add_executable(example main.c)
target_link_libraries(example PRIVATE oilproof::uov-r3-Ip-pkc)
