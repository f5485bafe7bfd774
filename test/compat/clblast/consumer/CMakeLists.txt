# A project that was written for CLBlast.
cmake_minimum_required(VERSION 3.20)
project(Consumer LANGUAGES CXX)
find_package(CLBlast 1.6 REQUIRED)
add_executable(program program.cpp)
target_link_libraries(program PRIVATE clblast)
