#include "io/hdf5.hpp"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <highfive/highfive.hpp>
#include <numeric>
#include <optional>

#include "core/backend.hpp"
#include "core/error.hpp"
#include "core/files_read.hpp"
#include "core/math.hpp"
#include "io/output_file.hpp"

namespace lucerna {
namespace {

namespace h5 = HighFive;
namespace fs = std::filesystem;

/// The library would print its own failures, and at exit would crash on a file that a full disk left open.
void quieten_library() {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    h5::register_logging_callback([](h5::LogSeverity, const std::string&, const std::string&, int) {});
}

template <class Signed>
h5::DataType integer_type(char kind) {
    return kind == 'i' ? h5::create_datatype<Signed>() : h5::create_datatype<std::make_unsigned_t<Signed>>();
}

h5::DataType type_of(const Hdf5Values& values) {
    if (values.kind == 'S') return h5::FixedLengthStringType(values.value_bytes, h5::StringPadding::NullPadded);
    if (values.kind == 'f')
        return values.value_bytes == 4 ? h5::create_datatype<float>() : h5::create_datatype<double>();
    switch (values.value_bytes) {
        case 1: return integer_type<std::int8_t>(values.kind);
        case 2: return integer_type<std::int16_t>(values.kind);
        case 4: return integer_type<std::int32_t>(values.kind);
        default: return integer_type<std::int64_t>(values.kind);
    }
}

template <class Owner>
void put_attribute(Owner&& owner, const std::string& name, const Hdf5Writer::Attribute& value) {
    if (owner.hasAttribute(name)) owner.deleteAttribute(name);
    std::visit([&](const auto& held) { owner.createAttribute(name, held); }, value);
}

/// Leaves out the time of writing, so that equal contents give equal bytes.
struct Timeless {
    static void apply(hid_t properties) { H5Pset_obj_track_times(properties, false); }
};

/// The library crashes later if a dataset cannot write its cached chunks as it is closed, as on a full disk.
struct Uncached {
    static void apply(hid_t properties) { H5Pset_cache(properties, 0, 0, 0, 1); }
};

/// Locks fail on NFS and Lustre. None is needed, since a file is written under a name of its own and never changed
/// after.
h5::FileAccessProps without_locks() {
    struct Unlocked {
        static void apply(hid_t properties) { H5Pset_file_locking(properties, false, true); }
    };
    h5::FileAccessProps access;
    access.add(Unlocked{});
    return access;
}

/// Its own name if it is a dataset, and else those of its members.
std::vector<std::string> datasets_in(const h5::File& file, const std::string& name) {
    if (file.getObjectType(name) == h5::ObjectType::Dataset) return {name};
    std::vector<std::string> names = file.getGroup(name).listObjectNames(h5::IndexType::CRT_ORDER);
    for (std::string& member : names) member = fmt::format("{}/{}", name, member);
    return names;
}

/// Does what the shuffle and deflate filters would, which the library runs on one thread only. Once shuffled, what
/// can be saved is mostly runs of equal bytes, and those are quick to find.
std::vector<Bytef> compress_chunk(std::span<const std::byte> values, std::size_t value_bytes) {
    std::vector<Bytef> shuffled(values.size());
    const std::size_t count = values.size() / value_bytes;
    for (std::size_t byte = 0; byte < value_bytes; ++byte) {
        for (std::size_t i = 0; i < count; ++i) shuffled[byte * count + i] = Bytef(values[i * value_bytes + byte]);
    }
    z_stream stream{};
    if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
    std::vector<Bytef> packed(deflateBound(&stream, shuffled.size()));
    stream.next_in = shuffled.data();
    stream.avail_in = uInt(shuffled.size());
    stream.next_out = packed.data();
    stream.avail_out = uInt(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

}  // namespace

bool is_hdf5(const fs::path& file) {
    std::error_code ignored;
    std::string start(4, '\0');
    return fs::is_regular_file(file, ignored) && std::ifstream(file, std::ios::binary).read(start.data(), 4) &&
           start == "\x89HDF";
}

struct Hdf5Writer::State {
    explicit State(const fs::path& its_target) : target(its_target), draft(its_target) {}

    template <class Work>
    void checked(const Work& work) {
        try {
            quieten_library();
            errno = 0;
            work();
        } catch (const h5::Exception& error) {
            const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
            throw Error("{}: cannot write: {}; {}", target.native(), errno != 0 ? std::strerror(errno) : error.what(),
                        full ? "free some space, or write elsewhere" : "choose another place");
        }
    }

    /// Groups list their members in the order made, so that a table's columns keep theirs.
    h5::DataSet create(const std::string& name, const h5::DataSpace& space, const h5::DataType& type,
                       const std::string& unit, h5::DataSetCreateProps properties = {}) {
        properties.add(Timeless{});
        h5::GroupCreateProps ordered;
        ordered.add(Timeless{});
        ordered.add(h5::LinkCreationOrder(h5::CreationOrder::Tracked | h5::CreationOrder::Indexed));
        for (std::size_t slash = 0; (slash = name.find('/', slash + 1)) != std::string::npos;) {
            if (!file->exist(name.substr(0, slash))) file->createGroup(name.substr(0, slash), ordered);
        }
        h5::DataSet dataset = file->createDataSet(name, space, type, properties);
        if (!unit.empty()) dataset.createAttribute("units", unit);
        return dataset;
    }

    /// `shape` is that of the new rows. The first that come decide the size of a chunk.
    void append(const std::string& name, const h5::DataType& type, const void* values, std::vector<std::size_t> shape,
                const std::string& unit, bool compressed) {
        constexpr std::size_t kChunkBytes = 1 << 18, kFewestBytes = 1 << 11;
        if (!file->exist(name)) {
            const std::size_t row_bytes =
                std::reduce(shape.begin() + 1, shape.end(), type.getSize(), std::multiplies{});
            std::vector<hsize_t> chunk(shape.begin(), shape.end());
            chunk[0] = std::clamp<hsize_t>(shape[0], kFewestBytes / row_bytes + 1,
                                           std::max<hsize_t>(kChunkBytes / row_bytes, 1));
            h5::DataSetCreateProps properties;
            properties.add(h5::Chunking(chunk));
            if (compressed) properties.add(h5::Deflate(1));
            std::vector<std::size_t> empty = shape, most = shape;
            empty[0] = 0;
            most[0] = h5::DataSpace::UNLIMITED;
            create(name, h5::DataSpace(empty, most), type, unit, properties);
        }
        if (shape[0] == 0) return;
        h5::DataSet dataset = file->getDataSet(name);
        std::vector<std::size_t> whole = dataset.getDimensions(), corner(shape.size());
        corner[0] = std::exchange(whole[0], whole[0] + shape[0]);
        dataset.resize(whole);
        dataset.select(corner, shape).write_raw(static_cast<const std::byte*>(values), type);
    }

    fs::path target;
    Draft draft;
    std::optional<h5::File> file;
};

Hdf5Writer::Hdf5Writer(const fs::path& target) {
    std::error_code ignored;
    if (fs::exists(target, ignored) && !fs::is_regular_file(target, ignored))
        throw InputError("{}: HDF5 can be written only to a plain file; give the name of one", target.native());
    quieten_library();
    state_ = std::make_unique<State>(target);
    state_->checked([this] {
        h5::FileCreateProps timeless;
        timeless.add(Timeless{});
        h5::FileAccessProps access = without_locks();
        access.add(Uncached{});
        state_->file.emplace(state_->draft.path().native(), h5::File::Truncate, timeless, access);
    });
}

Hdf5Writer::~Hdf5Writer() = default;

void Hdf5Writer::write(const std::string& name, const Hdf5Values& values, std::vector<std::size_t> shape,
                       const std::string& unit) {
    if (shape.empty()) shape = {values.size()};
    state_->checked([&] {
        const h5::DataSpace space(shape);
        if (space.getElementCount() != values.size()) throw std::logic_error(name + " does not fill its shape");
        h5::DataSet dataset = state_->create(name, space, type_of(values), unit);
        if (values.size() > 0) dataset.write_raw(values.bytes.data(), type_of(values));
        state_->file->flush();
    });
}

void Hdf5Writer::append(const std::string& name, const Hdf5Values& values, const std::string& unit) {
    // Text is mostly padding.
    state_->checked(
        [&] { state_->append(name, type_of(values), values.bytes.data(), {values.size()}, unit, values.kind == 'S'); });
}

void Hdf5Writer::append_rows(const std::string& name, const Hdf5Values& values,
                             const std::vector<std::size_t>& row_shape, const std::string& unit) {
    std::vector<std::size_t> shape{values.size() /
                                   std::reduce(row_shape.begin(), row_shape.end(), std::size_t{1}, std::multiplies{})};
    shape.insert(shape.end(), row_shape.begin(), row_shape.end());
    state_->checked([&] { state_->append(name, type_of(values), values.bytes.data(), shape, unit, false); });
}

void Hdf5Writer::keep_rows(const std::string& name, std::size_t rows) {
    state_->checked([&] {
        for (const std::string& member : datasets_in(*state_->file, name)) {
            h5::DataSet dataset = state_->file->getDataSet(member);
            std::vector<std::size_t> shape = dataset.getDimensions();
            shape[0] = rows;
            dataset.resize(shape);
        }
    });
}

void Hdf5Writer::write_text(const std::string& name, const std::string& text) {
    state_->checked(
        [&] { state_->create(name, h5::DataSpace::From(text), h5::create_datatype<std::string>(), "").write(text); });
}

void Hdf5Writer::write_texts(const std::string& name, const std::vector<std::string>& texts) {
    state_->checked(
        [&] { state_->create(name, h5::DataSpace::From(texts), h5::create_datatype<std::string>(), "").write(texts); });
}

void Hdf5Writer::write_layers(const std::string& name, const Hdf5Values& like, const std::vector<std::size_t>& shape,
                              const std::string& unit,
                              const std::function<void(std::size_t, std::span<std::byte>)>& fill) {
    constexpr std::size_t kChunkBytes = 1 << 18, kBatchBytes = 1 << 27, kMaxChunkBytes = 1U << 31;
    const std::size_t layer_bytes = std::reduce(shape.begin() + 1, shape.end(), like.value_bytes, std::multiplies{});
    if (layer_bytes > kMaxChunkBytes)
        throw Error("{}: a layer of '{}' would take more than 2 GB", state_->target.native(), name);
    std::vector<hsize_t> chunk(shape.begin(), shape.end()), corner(shape.size());
    const std::size_t layers = chunk[0] = std::clamp<std::size_t>(kChunkBytes / layer_bytes, 1, shape[0]);
    const std::size_t chunks = (shape[0] + layers - 1) / layers, batch = 1 + kBatchBytes / (layers * layer_bytes);
    const std::unique_ptr<Backend> threads = make_cpu_backend();

    state_->checked([&] {
        h5::DataSetCreateProps properties;
        properties.add(h5::Chunking(chunk));
        properties.add(h5::Shuffle());
        properties.add(h5::Deflate(1));
        const h5::DataSet dataset = state_->create(name, h5::DataSpace(shape), type_of(like), unit, properties);
        for (std::size_t first = 0; first < chunks; first += batch) {
            std::vector<std::vector<Bytef>> packed(std::min(batch, chunks - first));
            const auto pack = [&](std::size_t i) {
                std::vector<std::byte> values(layers * layer_bytes);
                for (std::size_t k = 0, layer = (first + i) * layers; k < layers && layer < shape[0]; ++k, ++layer)
                    fill(layer, std::span(values).subspan(k * layer_bytes, layer_bytes));
                packed[i] = compress_chunk(values, like.value_bytes);
            };
            threads->for_ranges(packed.size(), [&](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i) pack(i);
            });
            for (const std::vector<Bytef>& bytes : packed) {
                if (H5Dwrite_chunk(dataset.getId(), H5P_DEFAULT, 0, corner.data(), bytes.size(), bytes.data()) < 0)
                    throw h5::DataSetException("the dataset was not written");
                corner[0] += layers;
            }
        }
        state_->file->flush();
    });
}

void Hdf5Writer::set_attribute(const std::string& owner, const std::string& name, const Attribute& value) {
    state_->checked([&] {
        h5::File& file = *state_->file;
        if (file.getObjectType(owner) == h5::ObjectType::Dataset)
            return put_attribute(file.getDataSet(owner), name, value);
        put_attribute(file.getGroup(owner), name, value);
    });
}

const fs::path& Hdf5Writer::target() const { return state_->draft.target(); }

void Hdf5Writer::commit(const fs::path& place) {
    state_->checked([&] {
        state_->file->flush();
        // NFS reports a full disk only as a descriptor is closed, which HighFive does in silence. A part of a
        // checkpoint must also outlive a crash of the machine.
        void* handle = nullptr;
        const int copy =
            H5Fget_vfd_handle(state_->file->getId(), H5P_DEFAULT, &handle) < 0 ? -1 : dup(*static_cast<int*>(handle));
        const bool is_synced = place.empty() || fsync(copy) == 0;
        if (close(copy) != 0 || !is_synced) throw h5::FileException("the file was not written");
    });
    state_->file.reset();
    place.empty() ? state_->draft.commit() : fs::rename(state_->draft.path(), place);
}

struct Hdf5Reader::State {
    template <class Work>
    auto checked(const std::string& name, const Work& work) const {
        try {
            return work(*file);
        } catch (const h5::Exception& error) {
            throw InputError("{}: cannot read '{}': {}", path.native(), name, error.what());
        }
    }

    /// Values that were never written take no room, so a damaged file may claim any number of them.
    h5::DataSet dataset(const std::string& name) const {
        constexpr double kMostPerByte = 2000;  // deflate packs at most 1032 bytes into one
        h5::DataSet found = file->getDataSet(name);
        auto bytes = double(found.getDataType().getSize());
        for (const std::size_t extent : found.getDimensions()) bytes *= double(max<std::size_t>(extent, 1));
        if (bytes > kMostPerByte * double(file->getFileSize()))
            throw h5::DataSetException("it claims more values than the file can hold");
        return found;
    }

    fs::path path;
    std::optional<h5::File> file;
};

Hdf5Reader::Hdf5Reader(const fs::path& file, Purpose purpose) : state_(std::make_unique<State>(file)) {
    if (purpose == Purpose::input) note_file_read(file);
    quieten_library();
    try {
        state_->file.emplace(file.native(), h5::File::ReadOnly, without_locks());
    } catch (const h5::Exception&) {
        std::error_code ignored;
        throw InputError("{}: {}", file.native(),
                         fs::exists(file, ignored) ? "this is not a whole HDF5 file" : "there is no such file");
    }
}

Hdf5Reader::~Hdf5Reader() = default;

bool Hdf5Reader::has(const std::string& name) const {
    return state_->checked(name, [&](const h5::File& file) {
        const std::size_t slash = name.find('/');
        return (slash == std::string::npos || file.exist(name.substr(0, slash))) && file.exist(name);
    });
}

std::vector<std::size_t> Hdf5Reader::shape(const std::string& name) const {
    return state_->checked(name, [&](const h5::File&) { return state_->dataset(name).getDimensions(); });
}

std::size_t Hdf5Reader::rows(const std::string& name) const {
    const std::vector<std::size_t> extents = shape(name);
    return extents.empty() ? 1 : extents[0];
}

std::string Hdf5Reader::read_text(const std::string& name) const {
    std::vector<std::string> texts = read_texts(name);
    if (texts.size() != 1) throw InputError("{}: '{}' is not one text; restore the file", state_->path.native(), name);
    return std::move(texts[0]);
}

/// HighFive's own reading crashes on a text that was never written.
std::vector<std::string> Hdf5Reader::read_texts(const std::string& name) const {
    return state_->checked(name, [&](const h5::File&) {
        const h5::DataSet dataset = state_->dataset(name);
        const h5::DataType type = dataset.getDataType();
        if (!type.isVariableStr()) throw h5::DataSetException("it does not hold text");
        std::vector<char*> cells(dataset.getElementCount());
        if (!cells.empty()) dataset.read_raw(cells.data(), type);
        std::vector<std::string> texts;
        for (char* const cell : cells) {
            texts.emplace_back(cell != nullptr ? cell : "");
            H5free_memory(cell);
        }
        return texts;
    });
}

void Hdf5Writer::append_from(const Hdf5Reader& other, const std::string& name,
                             const std::function<void()>& now_and_then) {
    constexpr std::size_t kPieceBytes = std::size_t{8} << 20;
    for (const std::string& member :
         other.state_->checked(name, [&](const h5::File& file) { return datasets_in(file, name); })) {
        other.state_->checked(member, [&](const h5::File& file) {
            const h5::DataSet dataset = file.getDataSet(member);
            const h5::DataType type = dataset.getDataType();
            const std::string unit =
                dataset.hasAttribute("units") ? dataset.getAttribute("units").read<std::string>() : "";
            std::vector<std::size_t> shape = dataset.getDimensions(), corner(shape.size());
            const std::size_t rows = shape[0], row_bytes = std::reduce(shape.begin() + 1, shape.end(), type.getSize(),
                                                                       std::multiplies{});
            std::vector<std::byte> piece;
            do {
                now_and_then();
                shape[0] = std::min(kPieceBytes / row_bytes + 1, rows - corner[0]);
                piece.resize(shape[0] * row_bytes);
                if (shape[0] > 0) dataset.select(corner, shape).read_raw(piece.data(), type);
                state_->checked([&] { state_->append(member, type, piece.data(), shape, unit, false); });
            } while ((corner[0] += shape[0]) < rows);
        });
    }
}

void Hdf5Reader::read_rows(const std::string& name, std::size_t first, const Hdf5Values& like, void* out) const {
    if (like.size() == 0) return;
    state_->checked(name, [&](const h5::File& file) {
        const h5::DataSet dataset = file.getDataSet(name);
        auto* const bytes = static_cast<std::byte*>(out);
        const std::size_t count = dataset.getElementCount();
        if (first == 0 && like.size() == count) return dataset.read_raw(bytes, type_of(like));
        if (like.size() >= count) throw h5::DataSetException("it lacks rows");
        std::vector<std::size_t> extent = dataset.getDimensions(), corner(extent.size());
        const std::size_t row_values = count / extent[0];
        if (like.size() % row_values != 0) throw h5::DataSetException("its rows have another shape");
        corner[0] = first;
        extent[0] = like.size() / row_values;
        dataset.select(corner, extent).read_raw(bytes, type_of(like));
    });
}

std::optional<std::vector<double>> Hdf5Reader::read_field(const std::string& name, const std::string& field) const {
    return state_->checked(name, [&](const h5::File&) -> std::optional<std::vector<double>> {
        const h5::DataSet dataset = state_->dataset(name);
        const h5::CompoundType whole(dataset.getDataType());
        if (std::ranges::count(whole.getMembers(), field, &h5::CompoundType::member_def::name) == 0)
            return std::nullopt;
        std::vector<double> values(dataset.getElementCount());
        if (!values.empty())
            dataset.read_raw(values.data(), h5::CompoundType({{field, h5::create_datatype<double>()}}));
        return values;
    });
}

std::vector<std::string> Hdf5Reader::members(const std::string& name) const {
    return state_->checked(name, [&](const h5::File& file) {
        return file.getObjectType(name) == h5::ObjectType::Group ? file.getGroup(name).listObjectNames()
                                                                 : std::vector<std::string>{};
    });
}

std::string Hdf5Reader::unit(const std::string& name) const {
    const auto of = [](const auto& object) {
        return object.hasAttribute("units") ? object.getAttribute("units").template read<std::string>() : "";
    };
    return state_->checked(name, [&](const h5::File& file) {
        return file.getObjectType(name) == h5::ObjectType::Group ? of(file.getGroup(name)) : of(file.getDataSet(name));
    });
}

bool Hdf5Reader::has_attribute(const std::string& name) const {
    return state_->checked(name, [&](const h5::File& file) { return file.hasAttribute(name); });
}

Hdf5Writer::Attribute Hdf5Reader::attribute(const std::string& name) const {
    return state_->checked(name, [&](const h5::File& file) -> Hdf5Writer::Attribute {
        const h5::Attribute found = file.getAttribute(name);
        const h5::DataTypeClass kind = found.getDataType().getClass();
        if (kind == h5::DataTypeClass::String) return found.read<std::string>();
        if (!found.getSpace().getDimensions().empty()) return found.read<std::vector<double>>();
        if (kind == h5::DataTypeClass::Integer) return found.read<std::uint64_t>();
        return found.read<double>();
    });
}

}  // namespace lucerna
