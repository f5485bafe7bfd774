# Defines Kiln::kiln and Kiln::kiln_static.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/KilnTargets.cmake)
