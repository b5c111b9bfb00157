fieldcast_library(test_support)
target_link_libraries(fieldcast_test_support PUBLIC fieldcast_core GTest::gmock GTest::gtest)
target_compile_definitions(fieldcast_test_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
