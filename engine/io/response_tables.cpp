#include "io/response_tables.hpp"

#include <map>

#include "core/error.hpp"
#include "io/number_table.hpp"
#include "scene/sensor_numbers.hpp"

namespace lucerna {

MeasuredCurve read_measured_curve(const std::filesystem::path& file, Measured what) {
    const NumberTable table(file);
    const auto low = table.find({"low", "from"}), high = table.find({"high", "to"});
    const bool has_edges = low && high && table.columns() == 3;
    if (table.columns() != 2 && !has_edges) {
        throw InputError("{}: it has {} columns; keep two, the {} and its value, or head three low, high and count",
                         table.name(), table.columns(), what == Measured::charge_spectrum ? "charge" : "time");
    }
    const std::size_t axis = has_edges ? *low : table.find({"time", "t", "delay", "charge", "q"}).value_or(0);
    const std::size_t values = has_edges ? 3 - *low - *high : 1 - axis;
    const double scale = what == Measured::charge_spectrum ? 1 : table.factor_to(axis, "ns");
    std::map<double, double> points;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const double from = table.number(row, axis), to = has_edges ? table.number(row, *high) : from;
        const double value = table.number(row, values) / (has_edges ? to - from : 1);
        if (has_edges && to <= from) throw InputError("{}: this bin ends before it begins", table.place(row));
        if (value < 0 && what != Measured::pulse_shape)
            throw InputError("{}: a spectrum cannot be negative; write 0 there", table.place(row));
        if (!points.emplace(scale * (from + to) / 2, value).second)
            throw InputError("{}: an earlier row is at the same point; keep one", table.place(row));
    }
    MeasuredCurve curve;
    for (const auto& [at, value] : points) {
        curve.at.push_back(at);
        curve.values.push_back(value);
    }
    return curve;
}

std::vector<SensorCalibration> read_calibrations(const std::filesystem::path& file) {
    const NumberTable table(file);
    const auto id = table.find({"id", "sensorid", "sensor", "channel"}), gain = table.find({"gain", "relativegain"}),
               offset = table.find({"offset", "timeoffset"});
    if (!id || (!gain && !offset))
        throw InputError("{}: head its columns id, gain and offset; either of the last two may be left out",
                         table.name());
    std::map<std::uint32_t, SensorCalibration> rows;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const double number = table.number(row, *id);
        if (number < 0 || number >= kSensorIdLimit || number != std::floor(number))
            throw InputError("{}: {} is no sensor's id", table.place(row), number);
        SensorCalibration one{std::uint32_t(number)};
        if (gain) one.gain = table.fraction(row, *gain);
        if (offset) one.offset = table.factor_to(*offset, "ns") * table.number(row, *offset);
        if (one.gain && (*one.gain < 0 || *one.gain > 100))
            throw InputError("{}: the gain is {}; give it relative to the usual one, so that most are near 1",
                             table.place(row), *one.gain);
        if (!rows.emplace(one.id, one).second)
            throw InputError("{}: sensor {} has an earlier row; keep one", table.place(row), one.id);
    }
    std::vector<SensorCalibration> sorted;
    for (const auto& entry : rows) sorted.push_back(entry.second);
    return sorted;
}

}  // namespace lucerna
