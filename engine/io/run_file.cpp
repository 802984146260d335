#include "io/run_file.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

bool holds_run(const Hdf5Reader& reader) {
    return reader.has_attribute("content") && reader.attribute("content") == Hdf5Writer::Attribute("run");
}

}  // namespace

bool names_run_file(const fs::path& path) {
    const std::string extension = lower_case(path.extension().native());
    return extension == ".h5" || extension == ".hdf5";
}

bool is_run_file(const fs::path& path) { return is_hdf5(path) && holds_run(Hdf5Reader(path)); }

std::string dataset_of(Array array, const ArraySet& saved) {
    return array == Array::hit_time && saved.has(Array::hit) ? "hit/time" : std::string(name_of(array));
}

RunFile::RunFile(const fs::path& file) : path_(file), reader_(file) {
    if (!holds_run(reader_)) throw InputError("{}: it holds no run; give what 'lucerna run' wrote", file.native());
    if (const Hdf5Writer::Attribute format = reader_.attribute("format");
        format != Hdf5Writer::Attribute(kRunFileFormat)) {
        throw InputError("{}: it is in a later format than {}, which this Lucerna reads, so update it", file.native(),
                         kRunFileFormat);
    }
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        if (reader_.has(dataset_of(Array(i), arrays_))) arrays_.add(Array(i));
    }
}

std::string RunFile::text(const std::string& name) const {
    const std::string dataset = name == "setup.toml" ? "setup" : name == "summary.json" ? "summary" : "texts/" + name;
    return reader_.has(dataset) ? reader_.read_text(dataset) : "";
}

std::vector<EventRecord> RunFile::read_events(std::size_t first, std::size_t count) const {
    std::vector<EventRecord> records(min(count, events() - min(first, events())));
    EventRecord sample;
    for_each_event_column(
        sample, reader_.has("events/digits"), [&]<class Number>(const char* name, const char* /*unit*/, Number& field) {
            std::vector<Number> values(records.size());
            reader_.read_layers(fmt::format("events/{}", name), first, std::span(values));
            const std::ptrdiff_t offset = reinterpret_cast<std::byte*>(&field) - reinterpret_cast<std::byte*>(&sample);
            for (std::size_t i = 0; i < records.size(); ++i)
                std::memcpy(reinterpret_cast<std::byte*>(&records[i]) + offset, &values[i], sizeof field);
        });
    return records;
}

void RunFile::for_each_event(const std::function<void(const EventRecord&)>& take) const {
    constexpr std::size_t kAtOnce = 1 << 14;
    for (std::size_t first = 0, count = events(); first < count; first += kAtOnce) {
        for (const EventRecord& record : read_events(first, kAtOnce)) take(record);
    }
}

}  // namespace lucerna
