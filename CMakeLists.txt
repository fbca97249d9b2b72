cmake_minimum_required(VERSION 3.18)
project(softcrawl LANGUAGES CXX)

option(SOFTCRAWL_WERROR "Treat warnings in our own C++ as errors" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS firmware/src/*.cpp firmware/src/worm/*.cpp
  sim_backend/native/*.cpp)
nanobind_add_module(_native NOMINSIZE LTO NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(_native PRIVATE firmware/src sim_backend/softcrawl_sim/_emulators)
install(TARGETS _native LIBRARY DESTINATION softcrawl_sim)

nanobind_add_module(_decoder NOMINSIZE LTO NB_SUPPRESS_WARNINGS host/native/decoder.cpp
  firmware/src/wire.cpp)
target_include_directories(_decoder PRIVATE firmware/src)
install(TARGETS _decoder LIBRARY DESTINATION softcrawl/_protocol)

if(SOFTCRAWL_WERROR AND NOT MSVC)
  foreach(module _native _decoder)
    target_compile_options(${module} PRIVATE -Wall -Wextra -Wshadow -Werror)
  endforeach()
endif()

# `softcrawl build` compiles these. An editable install reads them from the checkout.
if(NOT SKBUILD_STATE STREQUAL "editable")
  install(DIRECTORY firmware/src firmware/boards firmware/sketches DESTINATION softcrawl/_firmware)

  # A wheel carries the images, so that flashing it needs no compiler.
  set(images "${CMAKE_CURRENT_BINARY_DIR}/images")
  add_custom_target(images ALL
    COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/scripts/images.py" "${images}")
  install(DIRECTORY "${images}/" DESTINATION softcrawl/_images)
endif()
