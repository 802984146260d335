#include "app/scan_film.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "app/command.hpp"
#include "core/text.hpp"
#include "io/npy.hpp"
#include "io/pmt/lab_table.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kMostPoints = 1'000'000, kMostRows = 10'000'000;

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        parts.emplace_back(trim(text.substr(start, end - start)));
        start = end + 1;
    }
    return parts;
}

/// "n", or "n+ki".
Complex parse_index(std::string text) {
    std::erase(text, ' ');
    const char* const last = text.data() + text.size();
    double n = 0, k = 0;
    std::from_chars_result read = std::from_chars(text.data(), last, n);
    if (read.ec == std::errc{} && read.ptr != last && (*read.ptr == '+' || *read.ptr == '-') &&
        std::string_view("ijIJ").find(text.back()) != std::string_view::npos) {
        read = std::from_chars(read.ptr + (*read.ptr == '+' ? 1 : 0), last, k);
        ++read.ptr;
    }
    if (read.ec != std::errc{} || read.ptr != last)
        throw InputError("this is no index; write it like 1.48 or 2.27+1.41i");
    const ValueLimits real = limits_of(LabQuantity::n), imaginary = limits_of(LabQuantity::k);
    if (!(n >= real.least && n <= real.most && k >= imaginary.least && k <= imaginary.most)) {
        throw InputError("an index n+ki needs n from {} to {}, and k from {} to {}, where a positive k absorbs",
                         real.least, real.most, imaginary.least, imaginary.most);
    }
    return {float(n), float(k)};
}

Film parse_layer(const std::string& text, bool first, bool outer) {
    const std::vector<std::string> parts = split(text, ':');
    if (outer && parts.size() > 1) throw InputError("the first and last media are endless; leave out the thickness");
    if (!outer && parts.size() != 2) throw InputError("a film needs one thickness in nm, as in 1.94:36.5");
    const Complex index = parse_index(parts[0]);
    if (first && index.im != 0) throw InputError("the light must come from a medium that does not absorb");
    const double thickness = outer ? 0 : parse_real(parts[1]);
    if (thickness < 0 || thickness > kThickestFilm) throw InputError("a thickness is from 0 to {} nm", kThickestFilm);
    return {index, float(thickness)};
}

std::vector<Film> parse_layers(const std::string& text) {
    const std::vector<std::string> words = split(text, ',');
    if (words.size() < 2)
        throw InputError(
            "scan film needs --layers with two media and any films between, such as 1.48,2.27+1.41i:21.1,1");
    std::vector<Film> layers;
    for (std::size_t i = 0; i < words.size(); ++i) {
        try {
            layers.push_back(parse_layer(words[i], i == 0, i == 0 || i + 1 == words.size()));
        } catch (const InputError& error) {
            throw InputError("--layers: layer {}, '{}': {}", i + 1, words[i], error.what());
        }
    }
    return layers;
}

}  // namespace

std::vector<double> parse_points(const std::string& option, const std::string& text, double least, double most) {
    try {
        const std::vector<std::string> range = split(text, ':');
        if (range.size() != 1 && range.size() != 3) throw InputError("write a list a,b,c or a range FIRST:LAST:POINTS");
        std::vector<double> points;
        if (range.size() == 3) {
            points = evenly_spaced(parse_real(range[0]), parse_real(range[1]), parse_count(range[2], 2, kMostPoints));
        } else {
            for (const std::string& word : split(text, ',')) points.push_back(parse_real(word));
        }
        for (const double x : points) {
            if (x < least || x > most) throw InputError("{} is not from {} to {}", x, least, most);
        }
        return points;
    } catch (const InputError& error) {
        throw InputError("{}: {}", option, error.what());
    }
}

std::size_t write_film_scan(Backend& backend, const std::string& layers, const std::vector<double>& wavelengths,
                            const std::vector<double>& cosines, const std::filesystem::path& file, ScanFormat format) {
    if (wavelengths.size() * cosines.size() > kMostRows)
        throw InputError("these wavelengths and angles make more than {} rows; give fewer", kMostRows);
    const std::vector<PolarisedPowers> powers =
        scan_film(backend, parse_layers(layers), std::vector<float>(wavelengths.begin(), wavelengths.end()),
                  std::vector<float>(cosines.begin(), cosines.end()));

    const bool several = wavelengths.size() > 1;
    std::string text = fmt::format("cos_theta,Rs,Rp,Ts,Tp,As,Ap{}\n", several ? ",wavelength_nm" : "");
    std::vector<float> array;
    for (std::size_t i = 0; i < powers.size(); ++i) {
        const auto [s, p] = powers[i];
        const double cosine = cosines[i % cosines.size()];
        std::vector<float> row{s.reflected, p.reflected, s.transmitted, p.transmitted, s.absorbed(), p.absorbed()};
        if (several) row.push_back(float(wavelengths[i / cosines.size()]));
        if (format == ScanFormat::csv) {
            text += fmt::format("{},{}\n", cosine, fmt::join(row, ","));
        } else {
            array.push_back(float(cosine));
            array.insert(array.end(), row.begin(), row.end());
        }
    }
    if (format == ScanFormat::csv) {
        write_text_file(file, text);
    } else {
        Draft draft(file);
        NpyWriter out(draft.path(), "<f4", {array.size() / powers.size()}, file);
        out.write(std::as_bytes(std::span(array)));
        out.close();
        draft.commit();
    }
    return powers.size();
}

}  // namespace lucerna
