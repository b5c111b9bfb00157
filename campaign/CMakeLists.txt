fieldcast_library(campaign FOLDERS convergence designs models)
target_link_libraries(fieldcast_campaign PUBLIC fieldcast_surrogate)
# A seed must give the same design on every processor.
target_compile_options(fieldcast_campaign PRIVATE -ffp-contract=off)

add_subdirectory(farm)
