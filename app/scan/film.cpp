// `lucerna scan film`: any stack of films.
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "app/console.hpp"
#include "app/scan/options.hpp"
#include "core/error.hpp"
#include "core/words.hpp"
#include "io/lab_table.hpp"
#include "io/npy.hpp"
#include "io/output_guard.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kMaxRows = 10'000'000;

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
    const std::vector<std::string> parts = split_list(text, ':');
    if (outer && parts.size() > 1) throw InputError("the first and last media are endless; leave out the thickness");
    if (!outer && parts.size() != 2) throw InputError("a film needs one thickness in nm, as in 1.94:36.5");
    const Complex index = parse_index(parts[0]);
    if (first && index.im != 0) throw InputError("the light must come from a medium that does not absorb");
    const double thickness = outer ? 0 : parse_real(parts[1]);
    if (thickness < 0 || thickness > kThickestFilm) throw InputError("a thickness is from 0 to {} nm", kThickestFilm);
    return {index, float(thickness)};
}

std::vector<Film> parse_layers(const std::string& text) {
    const std::vector<std::string> words = split_list(text, ',');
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

/// Returns the number of rows.
std::size_t write_film_scan(Backend& backend, const std::string& layers, const std::vector<double>& wavelengths,
                            const std::vector<double>& cosines, const std::filesystem::path& file, ScanFormat format) {
    if (wavelengths.size() * cosines.size() > kMaxRows)
        throw InputError("these wavelengths and angles make more than {} rows; give fewer", kMaxRows);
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
        mark_npy(draft.path());
        draft.commit();
    }
    return powers.size();
}

}  // namespace

int scan_any_stack(ScanOptions& options) {
    if (!options.setup.file().empty())
        throw InputError("scan film takes its stack from --layers, not from {}; leave that out", options.setup.file());
    const std::optional<ScanFormat> format = format_of(options);
    if (!format) throw InputError("--out {}: scan film writes one .csv or .npy file; name one", options.out);
    std::vector<double> wavelengths{ScanSettings{}.wavelength}, cosines = evenly_spaced(0, 90, 91);
    std::ranges::transform(cosines, cosines.begin(), cos_degrees);
    if (!options.take("--wavelength", kShortest, kLongest, wavelengths))
        options.take("--energy", kHc / kLongest, kHc / kShortest, wavelengths, [](double ev) { return kHc / ev; });
    if (!options.take("--cos-theta", 0, 1, cosines)) options.take("--theta", 0, 90, cosines, cos_degrees);
    const std::string layers = options.take("--layers").value_or("");
    options.refuse_the_rest();

    Settings setup;
    options.setup.apply(setup);
    if (setup.scene != SceneSettings{}) throw InputError("scan film has no detector or tubes to set; use --layers");
    const auto backend = open_backend(setup);
    check_output(options.out, OutputKind::scan, options.overwrite);
    const std::size_t rows = write_film_scan(*backend, layers, wavelengths, cosines, options.out, *format);
    report(fmt::format("film: {} rows{} on {}; wrote {}", rows,
                       wavelengths.size() == 1 ? fmt::format(" at {:g} nm", wavelengths[0]) : "", backend->name(),
                       options.out));
    return 0;
}

}  // namespace lucerna
