// The arrays of the sensors' response as named columns.
#include "io/opticks/columns.hpp"
#include "io/stored_integer.hpp"
#include "readout/response/model.hpp"
#include "transport/settings.hpp"

namespace lucerna {
namespace {

std::vector<Column> sample_columns(const RowChunk& chunk) {
    const std::span numbers(reinterpret_cast<const float*>(chunk.bytes.data()), chunk.bytes.size() / sizeof(float));
    std::vector<std::int32_t> ids, levels;
    std::vector<double> times;
    for (std::size_t first = 0; first < numbers.size(); first += chunk.points) {
        const std::span row = numbers.subspan(first, chunk.points);
        for (std::size_t i = kWaveformHead; i < row.size() && !std::isnan(row[i]); ++i) {
            ids.push_back(stored_integer(row[0], "waveform"));
            times.push_back(double(row[1]) + row[2] + double(i - kWaveformHead) * row[3]);
            levels.push_back(stored_integer(row[i], "waveform"));
        }
    }
    return {{"sensor_id", "", std::move(ids)}, {"time", "ns", std::move(times)}, {"adc", "", std::move(levels)}};
}

}  // namespace

std::vector<Column> response_columns(const RowChunk& chunk) {
    if (chunk.array == Array::waveform) return sample_columns(chunk);
    const std::span numbers(reinterpret_cast<const double*>(chunk.bytes.data()), chunk.bytes.size() / sizeof(double));
    const bool has_origins = chunk.array == Array::pulse;
    std::vector<std::int32_t> ids;
    std::vector<double> times;
    std::vector<float> charges;
    TextValues origins{{}, std::string_view("afterpulse").size()};
    for (std::size_t i = 0; i < numbers.size(); i += has_origins ? 4 : 3) {
        ids.push_back(stored_integer(numbers[i], name_of(chunk.array)));
        times.push_back(numbers[i + 1]);
        charges.push_back(float(numbers[i + 2]));
        if (!has_origins) continue;
        const bool is_known = numbers[i + 3] >= 0 && numbers[i + 3] < double(kPulseOriginNames.size());
        origins.texts.emplace_back(is_known ? kPulseOriginNames[std::size_t(numbers[i + 3])] : "");
    }
    std::vector<Column> columns{
        {"sensor_id", "", std::move(ids)}, {"time", "ns", std::move(times)}, {"charge", "pe", std::move(charges)}};
    if (has_origins) columns.push_back({"origin", "", std::move(origins)});
    return columns;
}

}  // namespace lucerna
