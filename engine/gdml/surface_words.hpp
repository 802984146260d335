// GDML's words for an optical surface, each list in the order of Geant4's numbers.
#pragma once

#include <string>
#include <vector>

#include "gdml/detector.hpp"

namespace lucerna {

const std::vector<std::string>& surface_model_words();
const std::vector<std::string>& surface_type_words();
const std::vector<std::string>& surface_finish_words();

/// The finishes of the look-up tables come after the six plain ones, and those of the DAVIS model after them.
inline constexpr std::uint32_t kFirstLutFinish = 6, kFirstDavisFinish = 30;

void set_finish(OpticalSurface& surface, std::size_t number);
const std::string& finish_word(const OpticalSurface& surface);

}  // namespace lucerna
