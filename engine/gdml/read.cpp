#include "gdml/read.hpp"

#include "core/text_file.hpp"
#include "gdml/defines.hpp"
#include "gdml/modules.hpp"
#include "gdml/surfaces.hpp"

namespace lucerna {
namespace {

Detector read_text(std::string text, const std::filesystem::path& file, const std::string& setup,
                   std::span<const Replacement> replacements) {
    gdml::Reader reader;
    reader.replacements = replacements;
    reader.detector.file = file.string();
    const std::vector<gdml::Setup> setups = gdml::read_file(reader, std::move(text), file);
    reader.detector.world = gdml::find_world(reader, setups, setup, file);
    gdml::attach_surfaces(reader);
    gdml::check_replacements(reader);
    reader.detector.warnings = reader.warnings.lines();
    return std::move(reader.detector);
}

}  // namespace

Detector read_gdml(const std::filesystem::path& file, const std::string& setup,
                   std::span<const Replacement> replacements) {
    return read_text(read_file_bytes(file), file, setup, replacements);
}

Detector parse_gdml(std::string_view text, const std::filesystem::path& file, const std::string& setup,
                    std::span<const Replacement> replacements) {
    if (text.size() > kMaxTextBytes) {
        throw InputError("{}: holds more than the limit of {} bytes; split it", file.string(), kMaxTextBytes);
    }
    return read_text(std::string(text), file, setup, replacements);
}

}  // namespace lucerna
