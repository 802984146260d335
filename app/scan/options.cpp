#include "app/scan/options.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"

namespace lucerna {

std::vector<double> parse_points(const std::string& option, const std::string& text, double least, double most) {
    constexpr std::size_t kMaxPoints = 1'000'000;
    try {
        const std::vector<std::string> range = split_list(text, ':');
        if (range.size() != 1 && range.size() != 3) throw InputError("write a list a,b,c or a range FIRST:LAST:POINTS");
        std::vector<double> points;
        if (range.size() == 3) {
            points = evenly_spaced(parse_real(range[0]), parse_real(range[1]), parse_count(range[2], 2, kMaxPoints));
        } else {
            for (const std::string& word : split_list(text, ',')) points.push_back(parse_real(word));
        }
        for (const double x : points) {
            if (x < least || x > most) throw InputError("{} is not from {} to {}", x, least, most);
        }
        return points;
    } catch (const InputError& error) {
        throw InputError("{}: {}", option, error.what());
    }
}

std::optional<ScanFormat> format_of(const ScanOptions& options) {
    const std::filesystem::path out = options.out;
    const std::string extension = lower_case(out.extension().native());
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(out, ignored);
    if (!is_folder && extension == ".npy") return ScanFormat::npy;
    if (!is_folder && extension == ".csv") return ScanFormat::csv;
    const bool names_a_format = std::ranges::count(std::array{".h5", ".hdf5", ".txt", ".json", ".png"}, extension) > 0;
    if (options.out.empty() || (!is_folder && (names_a_format || std::filesystem::exists(out, ignored))))
        throw InputError("--out {}: give a .csv file, a .npy file or a folder", options.out);
    return std::nullopt;
}

}  // namespace lucerna
