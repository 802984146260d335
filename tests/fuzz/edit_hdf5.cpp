#include "edit_hdf5.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <highfive/highfive.hpp>
#include <string>
#include <vector>

#include "mutate_text.hpp"

namespace lucerna::fuzz {
namespace {

namespace h5 = HighFive;

constexpr std::array<double, 14> kValues{0, 1, 2, 3, 7, -1, 0.5, 1e-30, 1e6, 4294967295.0, 1e19, 1e300, NAN, INFINITY};

struct Edit {
    std::uint8_t kind, object, choice, place;
    std::uint32_t seed;

    double value() const { return kValues[choice % kValues.size()]; }
};

void list_datasets(const h5::Group& group, std::vector<std::string>& paths) {
    for (const std::string& name : group.listObjectNames()) {
        if (group.getObjectType(name) == h5::ObjectType::Group)
            list_datasets(group.getGroup(name), paths);
        else
            paths.push_back(group.getDataSet(name).getPath());
    }
}

/// Its values are zeros that take no room, however many they are.
void make_anew(h5::File& file, const std::string& path, const std::vector<std::size_t>& shape,
               const h5::DataType& type) {
    file.unlink(path);
    file.createDataSet(path, h5::DataSpace(shape), type);
}

void change_value(h5::DataSet dataset, const Edit& edit) {
    std::vector<std::size_t> place = dataset.getDimensions();
    if (dataset.getElementCount() == 0) return;
    if (dataset.getDataType().getClass() == h5::DataTypeClass::String && place.empty())
        return dataset.write(mutate_text(dataset.getStorageSize() > 0 ? dataset.read<std::string>() : "", edit.seed));
    const double value = edit.value();
    if (dataset.getElementCount() > 1'000'000) return;
    for (std::size_t axis = 0; axis < place.size(); ++axis)
        place[axis] = (axis == 0 ? edit.place : edit.seed) % place[axis];
    if (place.empty()) return dataset.write_raw(&value);
    auto cell = dataset.select(place, std::vector<std::size_t>(place.size(), 1));
    if (dataset.getDataType().getClass() != h5::DataTypeClass::Compound) return cell.write_raw(&value);
    const auto fields = h5::CompoundType(dataset.getDataType()).getMembers();
    cell.write_raw(&value, h5::CompoundType({{fields[edit.seed % fields.size()].name, h5::create_datatype<double>()}}));
}

void change_shape(h5::File& file, const std::string& path, const Edit& edit) {
    std::vector<std::size_t> shape = file.getDataSet(path).getDimensions();
    if (edit.place % 4 == 0) shape.resize(edit.seed % 4, 2);
    if (!shape.empty()) {
        std::size_t& extent = shape[edit.seed / 4 % shape.size()];
        const std::array<std::size_t, 7> extents{extent, 0, 1, extent + 1, extent / 2, 1000, std::size_t{1} << 40};
        extent = extents[edit.choice % extents.size()];
    }
    make_anew(file, path, shape, file.getDataSet(path).getDataType());
}

void change_attribute(h5::File& file, const Edit& edit) {
    const std::vector<std::string> names = file.listAttributeNames();
    if (names.empty()) return;
    const std::string& name = names[edit.object % names.size()];
    const h5::Attribute old = file.getAttribute(name);
    const std::string text = old.getDataType().getClass() == h5::DataTypeClass::String ? old.read<std::string>() : "";
    file.deleteAttribute(name);
    switch (edit.place % 5) {
        case 0: file.createAttribute(name, edit.value()); break;
        case 1: file.createAttribute(name, std::uint64_t{edit.choice} << edit.seed % 64); break;
        case 2: file.createAttribute(name, std::vector<double>(1 + edit.seed % 6, edit.value())); break;
        case 3: file.createAttribute(name, mutate_text(text, edit.seed)); break;
        default: break;
    }
}

void apply(h5::File& file, const Edit& edit) {
    std::vector<std::string> paths;
    list_datasets(file.getGroup("/"), paths);
    if (paths.empty()) return;
    const std::string& path = paths[edit.object % paths.size()];
    const std::array<h5::DataType, 4> types{h5::create_datatype<double>(), h5::create_datatype<std::int8_t>(),
                                            h5::create_datatype<std::uint64_t>(), h5::create_datatype<std::string>()};
    switch (edit.kind % 8) {
        case 0: return file.unlink(path);
        case 1: return change_shape(file, path, edit);
        case 2: return make_anew(file, path, file.getDataSet(path).getDimensions(), types[edit.choice % types.size()]);
        case 3: return change_attribute(file, edit);
        case 4: file.unlink(path), file.createGroup(path); return;
        default: return change_value(file.getDataSet(path), edit);
    }
}

}  // namespace

void edit_hdf5(const std::filesystem::path& file, std::string_view edits) {
    edits = edits.substr(0, 4 * sizeof(Edit));  // more would seldom get past the first check
    const h5::SilenceHDF5 silence;
    h5::File opened(file.native(), h5::File::ReadWrite);
    for (Edit edit{}; edits.size() >= sizeof(edit); edits.remove_prefix(sizeof(edit))) {
        std::memcpy(&edit, edits.data(), sizeof(edit));
        try {
            apply(opened, edit);
        } catch (const h5::Exception&) {
            continue;  // such as a number for a dataset of text
        }
    }
}

}  // namespace lucerna::fuzz
