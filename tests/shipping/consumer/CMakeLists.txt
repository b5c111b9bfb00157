cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

find_package(fieldcast 0.1 REQUIRED)
add_executable(predict predict.c)
target_compile_options(predict PRIVATE -std=c99 -pedantic -Wall -Werror)
target_link_libraries(predict PRIVATE fieldcast::runtime)
