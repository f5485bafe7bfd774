# A user's project. It takes Kiln from KILN_GIT_URL if that is set, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.20)
project(Consumer C)

if(KILN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Kiln GIT_REPOSITORY ${KILN_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Kiln)
else()
  find_package(Kiln 0.1 REQUIRED)
endif()

add_executable(with_shared ${EXAMPLE})
target_link_libraries(with_shared PRIVATE Kiln::kiln)
add_executable(with_static ${EXAMPLE})
target_link_libraries(with_static PRIVATE Kiln::kiln_static)
