#include "study/event_distributions.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/stored_integer.hpp"
#include "readout/response/model.hpp"
#include "run/stored_event.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// A line at a round wavelength or time lies on a bin's edge, and another program may round it down. This lifts it.
constexpr float kLift = 1 + 0x1p-18f;

/// A number of NPFold_meta.txt.
std::optional<std::uint64_t> meta_of(const StoredEvent& event, std::string_view key) {
    const std::string text = "\n" + event.text("NPFold_meta.txt"), lead = fmt::format("\n{}:", key);
    const std::size_t at = text.find(lead);
    if (at == std::string::npos) return std::nullopt;
    const std::string_view rest = trim(std::string_view(text).substr(at + lead.size()));
    std::uint64_t value = 0;
    return std::from_chars(rest.data(), rest.data() + rest.size(), value).ec == std::errc{} ? std::optional(value)
                                                                                            : std::nullopt;
}

template <class Number>
Number cell_of(const StoredEvent& event, const char* table, const std::vector<std::string>& row, std::size_t column) {
    const auto value = column < row.size() ? parse_exactly<Number>(trim(row[column])) : std::nullopt;
    if (value && !std::isnan(double(*value))) return *value;
    throw InputError("{}: the row that starts '{}' lacks a number; restore the file as Lucerna wrote it",
                     (event.folder() / table).native(), row[0]);
}

void add_to(std::optional<std::uint64_t>& sum, std::uint64_t count) { sum = sum.value_or(0) + count; }

class SpectraTally {
public:
    void add(float time) {
        if (std::isfinite(time)) times_.add(time * kLift);
    }
    void add(const Photon& photon) {
        add(photon.time);
        wavelengths_.resize(kWavelengthBins);
        if (photon.wavelength > 0) ++wavelengths_[std::size_t(min(photon.wavelength * kLift, kWavelengthBins - 1.0f))];
    }
    Spectra spectra() const { return {times_.counts, wavelengths_}; }

private:
    FineTimes times_;
    std::vector<std::uint64_t> wavelengths_;
};

class Reader {
public:
    Reader(const fs::path& folder, const Progress& progress) : whole_(folder), progress_(progress) {
        distributions_.folder = whole_.folder();
    }

    EventDistributions read() {
        for (const fs::path& folder : whole_.events()) read_event(StoredEvent(folder));
        distributions_.digits.times = digit_times_.counts;
        distributions_.digits.charges = digit_charges_.counts;
        if (read_hits_) distributions_.of_hits = hits_.spectra();
        if (distributions_.fates) distributions_.of_ends = ends_.spectra();
        for (const auto& [key, count] : histories_) distributions_.histories[History{key}.label()] += count;
        if (whole_.summary()) {
            read_tallies();
        } else if (const auto& fates = distributions_.fates) {
            distributions_.marks_escapes =
                (*fates)[std::size_t(Fate::escaped)] > 0 || (*fates)[std::size_t(Fate::truncated)] == 0;
        }
        return distributions_;
    }

private:
    template <class Element, class Take>
    void for_each(const StoredEvent& event, Array array, const Take& take) {
        event.open(array).for_each_chunk<Element>([&](std::uint64_t, std::span<const Element> rows) {
            progress_.check();
            for (const Element& row : rows) take(row);
        });
    }

    void read_event(const StoredEvent& event) {
        if (const auto warning = event.layout_warning(); warning && distributions_.warnings.empty())
            distributions_.warnings.push_back(*warning);
        const auto mask = std::uint32_t(meta_of(event, "hitmask").value_or(0));
        distributions_.hit_mask = (mask & ~(bit(Flag::detect) | bit(Flag::collect))) == 0 ? 0 : mask;
        distributions_.max_bounce = meta_of(event, "MaxBounce");

        std::optional<std::uint64_t> photons = meta_of(event, "NumPhotonCollected");
        for (const Array array : {Array::seq, Array::photonlite, Array::photon}) {
            if (event.has(array)) photons = event.open(array).rows();
        }
        if (photons) add_to(distributions_.photons, *photons);
        read_hits(event);
        if (event.has(Array::digit)) read_digits(event);
        if (event.has(Array::photon)) read_ends(event);
        if (event.has(Array::seq)) read_histories(event);
    }

    /// From the first array that has them.
    void read_hits(const StoredEvent& event) {
        using enum Array;
        for (const Array array : {hit, hitlocal, photon, photonlocal, hitlite, photonlite}) {
            if (!event.has(array)) continue;
            const bool all_hits = ArraySet{hit, hitlocal, hitlite}.has(array);
            const auto take = [&](const auto& row, const auto& measured) {
                if (!all_hits && !HitMask{distributions_.hit_mask}.selects(row.flag_mask)) return;
                add_to(distributions_.hits, 1);
                hits_.add(measured);
                if (row.identity() != kNoIdentity) ++distributions_.sensor_hits[id_of(row.identity())];
            };
            add_to(distributions_.hits, 0);
            read_hits_ = true;
            if (array == hitlite || array == photonlite)
                return for_each<LitePhoton>(event, array, [&](const LitePhoton& row) { take(row, row.time); });
            return for_each<Photon>(event, array, [&](const Photon& row) { take(row, row); });
        }
    }

    void read_digits(const StoredEvent& event) {
        for_each<DigitRow>(event, Array::digit, [&](const DigitRow& digit) {
            digit_times_.add(float(digit.time) * kLift);
            digit_charges_.add(float(digit.charge) * kLift);
            ++distributions_.digits.by_sensor[stored_integer(digit.sensor_id, "digit")];
        });
    }

    void read_ends(const StoredEvent& event) {
        if (!distributions_.fates) distributions_.fates.emplace();
        for_each<Photon>(event, Array::photon, [&](const Photon& photon) {
            const Fate fate = fate_of(photon.flag());
            ++(*distributions_.fates)[std::size_t(fate)];
            if (fate != Fate::escaped && fate != Fate::truncated) ends_.add(photon);
        });
    }

    void read_histories(const StoredEvent& event) {
        for_each<Sequence>(event, Array::seq, [&](const Sequence& sequence) {
            // A history does not show an escape, which is likelier than the limit on steps.
            const std::uint32_t size = sequence.history.size();
            const Fate fate = size > 0 ? fate_of(Flag(1U << (sequence.history[size - 1] - 1))) : Fate::lost;
            ++histories_[History::of(sequence, fate == Fate::truncated ? Fate::escaped : fate).key];
        });
    }

    /// Lucerna's own sums stand in for arrays that were not saved.
    void read_tallies() {
        const Tallies& tallies = whole_.summary()->tallies;
        distributions_.photons = tallies.photons;
        distributions_.hits = tallies.hits;
        distributions_.fates = tallies.fates;
        if (distributions_.histories.empty()) {
            for (const auto& row : whole_.table("histories.csv"))
                distributions_.histories[row[0]] += cell_of<std::uint64_t>(whole_, "histories.csv", row, 1);
        }
        if (!read_hits_) {
            for (const StoredSensor& sensor : whole_.sensors()) distributions_.sensor_hits[sensor.id] += sensor.hits;
            distributions_.of_hits.times = read_histogram("hit_times.csv", kTimeBins, time_bin);
        }
        if (distributions_.of_hits.wavelengths.empty()) {
            distributions_.of_hits.wavelengths = read_histogram("hit_wavelengths.csv", kWavelengthBins, [](float low) {
                return std::uint32_t(clamp(low, 0.0f, kWavelengthBins - 1.0f));
            });
        }
    }

    std::vector<std::uint64_t> read_histogram(const char* table, std::size_t bins, std::uint32_t (*bin_of)(float)) {
        std::vector<std::uint64_t> counts;
        for (const auto& row : whole_.table(table)) {
            counts.resize(bins);
            counts[bin_of(cell_of<float>(whole_, table, row, 0))] += cell_of<std::uint64_t>(whole_, table, row, 2);
        }
        return counts;
    }

    StoredEvent whole_;
    const Progress& progress_;
    EventDistributions distributions_;
    SpectraTally hits_, ends_;
    FineTimes digit_times_, digit_charges_;
    bool read_hits_ = false;
    std::unordered_map<std::uint64_t, std::uint64_t> histories_;
};

}  // namespace

EventDistributions distributions_of(const Tallies& tallies, std::span<const std::uint32_t> ids,
                                    const std::string& name) {
    EventDistributions found{.folder = name,
                             .photons = tallies.photons,
                             .hits = tallies.hits,
                             .fates = tallies.fates,
                             .of_hits = {tallies.details.hit_times, tallies.details.hit_wavelengths}};
    for (const auto& [history, count] : tallies.details.histories) found.histories[history.label()] += count;
    for (std::size_t row = 0; row < min(ids.size(), tallies.sensor_hits.size()); ++row)
        found.sensor_hits[ids[row]] += tallies.sensor_hits[row];
    return found;
}

EventDistributions distributions_of(const fs::path& folder, const Progress& progress) {
    return Reader(folder, progress).read();
}

}  // namespace lucerna
