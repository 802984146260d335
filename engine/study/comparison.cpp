#include "study/comparison.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/error.hpp"
#include "io/csv.hpp"

namespace lucerna {
namespace {

using Bin = Contrast::Bin;
using Counts = std::vector<std::uint64_t>;

/// Bins are joined until the smaller sample is expected to have this many in each.
constexpr double kMinExpected = 10;
/// More bins would only dilute a change in the shape of a spectrum.
constexpr double kSpectrumBins = 40;

Contrast begin_contrast(std::string name, std::string unit, const std::vector<Bin>& bins) {
    Contrast contrast{std::move(name), std::move(unit)};
    for (const Bin& bin : bins) {
        contrast.total_a += bin.a;
        contrast.total_b += bin.b;
    }
    return contrast;
}

/// How many a bin needs from both samples together.
double least_count(const Contrast& contrast) {
    return kMinExpected * double(contrast.total_a + contrast.total_b) / double(min(contrast.total_a, contrast.total_b));
}

void absorb(Bin& bin, const Bin& next) {
    bin.a += next.a;
    bin.b += next.b;
    bin.high = next.high;
}

/// Rare kinds go into one bin.
Contrast of_kinds(std::string name, std::vector<Bin> bins) {
    Contrast contrast = begin_contrast(std::move(name), "", bins);
    std::erase_if(bins, [](const Bin& bin) { return bin.a + bin.b == 0; });
    std::ranges::stable_sort(bins, std::greater{}, [](const Bin& bin) { return bin.a + bin.b; });
    const auto first_rare =
        std::ranges::find_if(bins, [&](const Bin& bin) { return double(bin.a + bin.b) < least_count(contrast); });
    if (bins.end() - first_rare > 1) {
        Bin others{fmt::format("{} rare ones", bins.end() - first_rare)};
        for (auto bin = first_rare; bin != bins.end(); ++bin) absorb(others, *bin);
        bins.erase(first_rare, bins.end());
        bins.push_back(others);
    }
    contrast.bins = std::move(bins);
    return contrast;
}

/// Neighbours are joined, into at most `most` bins of about equal content.
Contrast of_ranges(std::string name, std::string unit, const std::vector<Bin>& fine, double most) {
    Contrast contrast = begin_contrast(std::move(name), std::move(unit), fine);
    const double quota = max(least_count(contrast), double(contrast.total_a + contrast.total_b) / most);
    std::vector<Bin>& bins = contrast.bins;
    for (const Bin& bin : fine) {
        if (bin.a + bin.b == 0) continue;
        if (bins.empty() || double(bins.back().a + bins.back().b) >= quota) {
            bins.push_back(bin);
        } else {
            absorb(bins.back(), bin);
        }
    }
    if (bins.size() > 1 && double(bins.back().a + bins.back().b) < least_count(contrast)) {
        absorb(bins[bins.size() - 2], bins.back());
        bins.pop_back();
    }
    return contrast;
}

template <class Edge>
Contrast of_spectra(std::string name, const char* unit, const Counts& a, const Counts& b, const Edge& start_of) {
    std::vector<Bin> fine;
    for (std::size_t i = 0; i < min(a.size(), b.size()); ++i) {
        if (a[i] + b[i] > 0) fine.push_back({"", a[i], b[i], start_of(i), start_of(i + 1)});
    }
    Contrast contrast = of_ranges(std::move(name), unit, fine, kSpectrumBins);
    for (Bin& bin : contrast.bins) bin.label = fmt::format("{:.5g} to {:.5g} {}", bin.low, bin.high, unit);
    return contrast;
}

/// In the coarser of the two binnings.
Contrast of_times(std::string name, const Counts& a, const Counts& b) {
    const std::size_t size = min(a.size(), b.size());
    const auto coarsened = [size](const Counts& counts) {
        Counts sums(size);
        for (std::size_t i = 0; i < counts.size() && size > 0; ++i) sums[i / (counts.size() / size)] += counts[i];
        return sums;
    };
    return of_spectra(std::move(name), "ns", coarsened(a), coarsened(b), [size](std::size_t bin) {
        return FineTimes::start_of(size == kTimeBins ? bin * FineTimes::kParts : bin);
    });
}

Contrast of_wavelengths(std::string name, const Counts& a, const Counts& b) {
    return of_spectra(std::move(name), "nm", a, b, [](std::size_t bin) { return double(bin); });
}

Contrast of_fates(const EventDistributions& a, const EventDistributions& b) {
    std::vector<Bin> bins;
    for (std::size_t fate = 0; fate < kFateCount && a.fates && b.fates; ++fate)
        bins.push_back({name_of(Fate(fate)), (*a.fates)[fate], (*b.fates)[fate]});
    if (!bins.empty() && !(a.marks_escapes && b.marks_escapes)) {
        bins[std::size_t(Fate::escaped)].label = "escaped or truncated";
        absorb(bins[std::size_t(Fate::escaped)], std::exchange(bins[std::size_t(Fate::truncated)], {}));
    }
    return of_kinds("fates", bins);
}

Contrast of_hit_fraction(const EventDistributions& a, const EventDistributions& b) {
    if (!a.hits || !b.hits || a.photons < a.hits || b.photons < b.hits) return {"hits"};
    return of_kinds("hits", {{"hit", *a.hits, *b.hits}, {"not hit", *a.photons - *a.hits, *b.photons - *b.hits}});
}

Contrast of_histories(const EventDistributions& a, const EventDistributions& b) {
    // seq does not tell how a photon ended, so that part of a label is left out.
    std::map<std::string, Bin> joined;
    std::map<std::string, std::uint64_t> commonest;
    for (const auto& [distributions, side] : {std::pair{&a, &Bin::a}, {&b, &Bin::b}}) {
        for (const auto& [label, count] : distributions->histories) {
            const std::string flags = label.substr(0, min(label.find(" MI"), label.find(" (")));
            Bin& bin = joined.try_emplace(flags, Bin{flags}).first->second;
            bin.*side += count;
            if (count > commonest[flags]) bin.history = label;
            commonest[flags] = max(commonest[flags], count);
        }
    }
    std::vector<Bin> bins;
    bins.reserve(joined.size());
    for (const auto& [flags, bin] : joined) bins.push_back(bin);
    return of_kinds("histories", bins);
}

using BySensor = std::map<std::uint32_t, std::uint64_t>;

Contrast of_sensors(std::string name, const BySensor& a, const BySensor& b) {
    std::map<std::uint32_t, Bin> joined;
    for (const auto& [id, hits] : a) joined[id].a = hits;
    for (const auto& [id, hits] : b) joined[id].b = hits;
    std::vector<Bin> fine;
    fine.reserve(joined.size());
    for (const auto& [id, bin] : joined) fine.push_back({"", bin.a, bin.b, double(id), double(id)});
    Contrast contrast = of_ranges(std::move(name), "id", fine, HUGE_VAL);
    for (Bin& bin : contrast.bins)
        bin.label = bin.low == bin.high ? fmt::format("sensor {}", bin.low)
                                        : fmt::format("sensors {} to {}", bin.low, bin.high);
    return contrast;
}

/// Pearson's test finds many small differences, and the largest pull finds one among many bins.
void put_to_test(Contrast& contrast) {
    const auto total_a = double(contrast.total_a), total_b = double(contrast.total_b);
    std::size_t full = 0;
    double largest = 0;
    for (Bin& bin : contrast.bins) {
        bin.pull = pull_of(bin.a, contrast.total_a, bin.b, contrast.total_b);
        largest = max(largest, std::fabs(bin.pull));
        const auto both = double(bin.a + bin.b);
        if (both < least_count(contrast)) continue;
        contrast.chi_square += square(double(bin.a) * total_b - double(bin.b) * total_a) / (both * total_a * total_b);
        ++full;
    }
    contrast.degrees = max<std::size_t>(full, 1) - 1;
    const double of_pull = double(contrast.bins.size()) * std::erfc(largest / std::numbers::sqrt2);
    contrast.probability = min(1.0, 2 * min(chi_square_tail(contrast.chi_square, contrast.degrees), of_pull));
}

std::string why_not(const Contrast& contrast, const EventDistributions& a, const EventDistributions& b,
                    const char* remedy) {
    const std::string who = contrast.total_a > 0 ? b.folder.native() : contrast.total_b > 0 ? a.folder.native() : "";
    return fmt::format("{} not compared: {}{}", contrast.name, who.empty() ? "they are not in both" : who + " has none",
                       remedy);
}

}  // namespace

std::vector<const Bin*> Contrast::worst() const {
    std::vector<const Bin*> sorted;
    sorted.reserve(bins.size());
    for (const Bin& bin : bins) sorted.push_back(&bin);
    std::ranges::stable_sort(sorted, std::greater{}, [](const Bin* bin) { return std::fabs(bin->pull); });
    return sorted;
}

bool Comparison::agrees() const { return std::ranges::all_of(contrasts, &Contrast::agrees); }

Comparison compare(const EventDistributions& a, const EventDistributions& b, double level) {
    Comparison result;
    const auto add = [&](Contrast contrast, const char* remedy) {
        if (contrast.total_a > 0 && contrast.total_b > 0) {
            put_to_test(result.contrasts.emplace_back(std::move(contrast)));
        } else if (remedy != nullptr) {
            result.notes.push_back(why_not(contrast, a, b, remedy));
        }
    };
    add(of_fates(a, b), "; save photon");
    add(of_histories(a, b), "; save seq or tallies");
    if (a.hit_mask == b.hit_mask) {
        const char* const remedy = a.hits == 0U || b.hits == 0U ? "" : "; save hit";
        add(of_hit_fraction(a, b), nullptr);
        add(of_times("hit times", a.of_hits.times, b.of_hits.times), remedy);
        add(of_wavelengths("hit wavelengths", a.of_hits.wavelengths, b.of_hits.wavelengths), remedy);
        add(of_sensors("hits per sensor", a.sensor_hits, b.sensor_hits), "");
    } else {
        result.notes.emplace_back("hits not compared: the two were chosen by different hit masks");
    }
    const char* const for_digits = a.digits.by_sensor.empty() && b.digits.by_sensor.empty() ? nullptr : "; save digit";
    add(of_times("digit times", a.digits.times, b.digits.times), for_digits);
    add(of_spectra("digit charges", "pe", a.digits.charges, b.digits.charges, FineTimes::start_of), nullptr);
    add(of_sensors("digits per sensor", a.digits.by_sensor, b.digits.by_sensor), nullptr);
    add(of_times("end times", a.of_ends.times, b.of_ends.times), nullptr);
    add(of_wavelengths("end wavelengths", a.of_ends.wavelengths, b.of_ends.wavelengths), nullptr);

    if (result.contrasts.empty()) {
        throw InputError("{} and {} have nothing in common to compare; save photon, hit or seq of both",
                         a.folder.native(), b.folder.native());
    }
    for (Contrast& contrast : result.contrasts)
        contrast.agrees = contrast.probability >= level / double(result.contrasts.size());
    if (a.max_bounce && b.max_bounce && a.max_bounce != b.max_bounce)
        result.notes.push_back(fmt::format("A allows a photon {} steps, and B {}", *a.max_bounce, *b.max_bounce));
    for (const EventDistributions* distributions : {&a, &b})
        result.notes.insert(result.notes.end(), distributions->warnings.begin(), distributions->warnings.end());
    return result;
}

std::string to_csv(const Comparison& comparison) {
    std::string text = "test,bin,low,high,a,b,pull\n";
    for (const Contrast& contrast : comparison.contrasts) {
        for (const Bin& bin : contrast.bins) {
            const std::string range = contrast.unit.empty() ? "," : fmt::format("{:.8g},{:.8g}", bin.low, bin.high);
            text += fmt::format("{},{},{},{},{},{:.3f}\n", contrast.name, csv_text(bin.label), range, bin.a, bin.b,
                                bin.pull);
        }
    }
    return text;
}

std::string to_json(const Comparison& comparison) {
    nlohmann::ordered_json json{{"agree", comparison.agrees()}};
    for (const Contrast& contrast : comparison.contrasts) {
        const Bin& worst = *contrast.worst()[0];
        json["tests"][contrast.name] = {
            {"agree", contrast.agrees},
            {"chi2", contrast.chi_square},
            {"ndf", contrast.degrees},
            {"p", contrast.probability},
            {"a", contrast.total_a},
            {"b", contrast.total_b},
            {"worst", {{"bin", worst.label}, {"a", worst.a}, {"b", worst.b}, {"pull", worst.pull}}}};
    }
    json["notes"] = comparison.notes;
    return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace lucerna
