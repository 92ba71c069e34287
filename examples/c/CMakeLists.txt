# A project of its own: cmake -S examples/c -B build-example -Dfastpose_DIR="$(fastpose info --cmake-dir)"
cmake_minimum_required(VERSION 3.21)
project(fastpose_examples LANGUAGES C)
set(CMAKE_C_STANDARD 99)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(fastpose 0.1 REQUIRED)

foreach(program lift frames latency)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE fastpose::fastpose $<$<BOOL:${UNIX}>:m>)
  target_compile_definitions(${program} PRIVATE MODEL="${fastpose_MODEL_DIR}/lifter.fastpose")
endforeach()

enable_testing()
add_test(NAME lift COMMAND lift)
add_test(NAME latency COMMAND latency 1000)
