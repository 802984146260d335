# Each layer uses only those above it.

find_package(fmt REQUIRED)
find_package(muparser REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

lucerna_layer(core core USES fmt::fmt PRIVATE TBB::tbb ZLIB::ZLIB $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)
lucerna_layer(gdml gdml USES lucerna_core PRIVATE pugixml::pugixml muparser::muparser)
lucerna_layer(optics optics USES lucerna_gdml)
lucerna_layer(geometry geometry USES lucerna_gdml)
