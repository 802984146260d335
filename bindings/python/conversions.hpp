// Hands the library's results to Python, and runs its long work without the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "lucerna/lucerna.hpp"

namespace lucerna::python {

namespace nb = nanobind;

template <class Owned>
nb::capsule owner_of(Owned* owned) {
    return {owned, [](void* pointer) noexcept { delete static_cast<Owned*>(pointer); }};
}

/// The array takes over the vector's memory.
template <class Number>
nb::object to_numpy(std::vector<Number> values) {
    auto* const owned = new std::vector<Number>(std::move(values));
    return nb::ndarray<nb::numpy, Number>(owned->data(), {owned->size()}, owner_of(owned)).cast();
}

inline nb::object to_numpy(const TextValues& values) {
    return nb::module_::import_("numpy").attr("array")(values.texts, "str");
}

/// By name: the values, and the unit.
inline nb::dict to_dict(std::vector<Column> columns) {
    nb::dict found;
    for (Column& column : columns)
        found[column.name.c_str()] = nb::make_tuple(
            std::visit([](auto& values) { return to_numpy(std::move(values)); }, column.values), column.unit);
    return found;
}

inline nb::object to_dlpack(const DeviceArray& array) {
    const char kind = array.dtype[1];
    const auto code = kind == 'f'   ? nb::dlpack::dtype_code::Float
                      : kind == 'i' ? nb::dlpack::dtype_code::Int
                                    : nb::dlpack::dtype_code::UInt;
    const nb::dlpack::dtype type{std::uint8_t(code), std::uint8_t(8 * (array.dtype[2] - '0')), 1};
    return nb::ndarray<nb::array_api>(array.data.get(), array.shape.size(), array.shape.data(),
                                      owner_of(new std::shared_ptr<void>(array.data)), nullptr, type,
                                      array.gpu ? nb::device::cuda::value : nb::device::cpu::value,
                                      array.gpu.value_or(0))
        .cast();
}

/// Calls `work(Progress&)` on a thread of its own. This one looks for Ctrl-C meanwhile, and stops the work on it.
template <class Work>
auto watched(const Work& work) {
    Progress progress;
    auto done = std::async(std::launch::async, [&] { return work(progress); });
    const auto has_ended = [&] {
        const nb::gil_scoped_release unlocked;
        return done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    };
    while (!has_ended()) {
        if (PyErr_CheckSignals() == 0) continue;
        progress.stop();
        while (!has_ended()) continue;
        throw nb::python_error();
    }
    return done.get();
}

}  // namespace lucerna::python
