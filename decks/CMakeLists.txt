find_package(yaml-cpp REQUIRED)
# Before 0.8, its target has no namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

fieldcast_library(decks FOLDERS abaqus nastran wind)
target_link_libraries(fieldcast_decks PUBLIC fieldcast_core PRIVATE Eigen3::Eigen yaml-cpp::yaml-cpp)
