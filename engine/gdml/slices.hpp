// The geometry of replicas and divisions: how a mother's solid is cut into cells.
#pragma once

#include <functional>

#include "gdml/reader.hpp"

namespace lucerna::gdml {

struct Cell {
    Shape shape;
    Affine pose;  ///< to the mother's coordinates
};

struct Slices {
    int count;
    bool alike;  ///< whether all have the shape of the first
    Form form;
    std::function<Cell(int)> cell;
};

/// May add solids to the reader, as may `cell`. Throws Unusable.
Slices slice(Reader& reader, std::uint32_t mother_solid, const Slicing& slicing);

}  // namespace lucerna::gdml
