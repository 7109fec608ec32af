# For developers: the unit tests, sanitizers and compile_commands.json. The Makefile is what installs.
cmake_minimum_required(VERSION 3.20)
project(tagging LANGUAGES CXX)

set(PG_CONFIG pg_config CACHE STRING "The pg_config of the server to build against")
option(TAGGING_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TAGGING_FUZZ "Build the libFuzzer program, with clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra)
if(TAGGING_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()
if(TAGGING_FUZZ)
    add_compile_options(-O1 -fsanitize=fuzzer-no-link)
endif()

find_package(ICU REQUIRED COMPONENTS uc)

# The core is not shown the server's headers, so it cannot come to depend on them.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/core/*.cpp)
add_library(tagging_core STATIC ${core_sources})
target_include_directories(tagging_core PUBLIC src)
target_link_libraries(tagging_core PUBLIC ICU::uc)

execute_process(COMMAND ${PG_CONFIG} --includedir-server OUTPUT_VARIABLE server_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE server_sources CONFIGURE_DEPENDS src/*.cpp)
list(REMOVE_ITEM server_sources ${core_sources})
add_library(tagging MODULE ${server_sources})
set_target_properties(tagging PROPERTIES PREFIX "")
target_include_directories(tagging SYSTEM PRIVATE ${server_headers})
target_compile_options(tagging PRIVATE -fno-strict-aliasing -fwrapv)
target_link_libraries(tagging PRIVATE tagging_core)

# The unit tests replay the fuzzer's seeds.
file(GLOB fuzz_sources CONFIGURE_DEPENDS test/fuzz/*_targets.cpp)
if(TAGGING_FUZZ)
    add_executable(fuzzer test/fuzz/main.cpp ${fuzz_sources})
    target_link_libraries(fuzzer PRIVATE tagging_core -fsanitize=fuzzer)
endif()

find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS test/unit/*.cpp)
add_executable(unit_tests ${unit_sources} ${fuzz_sources})
target_link_libraries(unit_tests PRIVATE tagging_core GTest::gmock GTest::gtest_main)

enable_testing()
add_test(NAME unit_tests COMMAND unit_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
