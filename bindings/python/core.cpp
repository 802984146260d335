// lucerna._core: the library's classes as they are. The package round it is what users see.
#include "conversions.hpp"

namespace lucerna::python {
namespace {

using Count = std::optional<std::uint32_t>;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
template <std::size_t Width>
using Rows = nb::ndarray<const double, nb::shape<-1, Width>, nb::c_contig, nb::device::cpu>;

template <std::size_t Width>
std::span<const std::array<double, Width>> span_of(const Rows<Width>& rows) {
    return {reinterpret_cast<const std::array<double, Width>*>(rows.data()), rows.shape(0)};
}

nb::dict dict_of(const Summary& summary) {
    using namespace nb::literals;
    const nb::object dict = nb::module_::import_("builtins").attr("dict");
    const Fates& fates = summary.fates;
    nb::object response = nb::none();
    if (const auto& sums = summary.response) {
        response = dict("pulses"_a = sums->pulses, "digits"_a = sums->digits,
                        "recorded_events"_a = sums->recorded_events, "mean_charge"_a = sums->mean_charge,
                        "charge_spread"_a = sums->charge_spread, "pedestal"_a = sums->pedestal);
    }
    return nb::borrow<nb::dict>(
        dict("events"_a = summary.events, "photons"_a = summary.photons, "secondaries"_a = summary.secondaries,
             "steps"_a = summary.steps, "hits"_a = summary.hits, "seconds"_a = summary.seconds,
             "warnings"_a = summary.warnings, "response"_a = response,
             "fates"_a = dict("detected"_a = fates.detected, "surface_absorbed"_a = fates.surface_absorbed,
                              "bulk_absorbed"_a = fates.bulk_absorbed, "escaped"_a = fates.escaped,
                              "truncated"_a = fates.truncated, "lost"_a = fates.lost)));
}

/// A column with one number of each item.
template <class Items, class Get>
Column column_of(const char* name, const char* unit, const Items& items, const Get& get) {
    std::vector<std::decay_t<std::invoke_result_t<Get, decltype(items[0])>>> values;
    for (const auto& item : items) values.push_back(std::invoke(get, item));
    return {name, unit, std::move(values)};
}

nb::dict sensors_of(const Results& results) {
    const auto along = [&](const char* name, int axis) {
        return column_of(name, "mm", results.sensors(),
                         [axis](const SensorTotal& sensor) { return sensor.position[axis]; });
    };
    return to_dict({column_of("id", "", results.sensors(), &SensorTotal::id), along("x", 0), along("y", 1),
                    along("z", 2), column_of("hits", "", results.sensors(), &SensorTotal::hits),
                    column_of("first_time", "ns", results.sensors(), &SensorTotal::first_time)});
}

nb::dict places_of(const std::vector<SensorInfo>& sensors) {
    TextValues paths{};
    for (const SensorInfo& sensor : sensors) paths.texts.push_back(sensor.path);
    const auto along = [&](const char* name, int axis) {
        return column_of(name, "mm", sensors, [axis](const SensorInfo& sensor) { return sensor.position[axis]; });
    };
    return to_dict({column_of("id", "", sensors, &SensorInfo::id),
                    {"path", "", paths},
                    along("x", 0),
                    along("y", 1),
                    along("z", 2)});
}

nb::dict events_of(const Results& results) {
    std::vector columns{
        column_of("event", "", results.events(), &EventResults::number),
        column_of("photons", "", results.events(), [](const EventResults& event) { return event.summary().photons; }),
        column_of("hits", "", results.events(), [](const EventResults& event) { return event.summary().hits; })};
    if (results.summary().response)
        columns.push_back(column_of("charge", "pe", results.events(),
                                    [](const EventResults& event) { return event.summary().response->mean_charge; }));
    return to_dict(std::move(columns));
}

void bind_setup(nb::module_& module) {
    nb::class_<Setup>(module, "Setup")
        .def(nb::init<const Setup&>())
        .def_static("open", &Setup::open, Unlocked())
        .def("set", [](Setup& setup, std::string_view key, std::string_view value) { setup.set(key, value); })
        .def("set_count", &Setup::set_count)
        .def("to_toml", &Setup::to_toml);
    nb::class_<GivenLight>(module, "GivenLight")
        .def_static("steps",
                    [](const std::map<std::string,
                                      nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>>& arrays) {
                        std::map<std::string, std::vector<double>> columns;
                        for (const auto& [name, values] : arrays)
                            columns[name].assign(values.data(), values.data() + values.size());
                        return GivenLight::steps(std::move(columns));
                    })
        .def_static("gensteps",
                    [](const nb::ndarray<const float, nb::c_contig, nb::device::cpu>& rows) {
                        return GivenLight::gensteps(std::as_bytes(std::span(rows.data(), rows.size())));
                    })
        .def_static("photons", [](const Rows<12>& rows) { return GivenLight::photons(span_of<12>(rows)); });
}

void bind_results(nb::module_& module) {
    nb::class_<Results>(module, "Results")
        .def("summary", [](const Results& results) { return dict_of(results.summary()); })
        .def("sensors", sensors_of)
        .def("events", events_of)
        .def("tallies", &Results::tallies)
        .def("layout", &Results::layout)
        .def("columns",
             [](const Results& results, std::string_view array, bool with_texts) {
                 return to_dict([&] {
                     const nb::gil_scoped_release unlocked;
                     return results.columns(array, with_texts);
                 }());
             })
        .def("rows", [](const Results& results, std::string_view array, std::size_t event) {
            const std::span<const std::byte> bytes = results.events()[event].array(array);
            return nb::ndarray<nb::numpy, const std::uint8_t>(bytes.data(), {bytes.size()}, nb::find(results));
        });
}

void bind_simulation(nb::module_& module) {
    const nb::arg light = nb::arg("light").none(), events = nb::arg("events").none(), first = nb::arg("first").none();
    nb::class_<Simulation>(module, "Simulation")
        .def(
            "__init__",
            [](Simulation* self, const Setup& setup, int device) { new (self) Simulation(setup, {device}); },
            Unlocked())
        .def("update", &Simulation::update, Unlocked())
        .def("warnings", &Simulation::warnings, Unlocked())
        .def("device", &Simulation::device)
        .def("value_of", value_of, Unlocked())
        .def("write_gdml", write_gdml, Unlocked())
        .def("sensors", [](const Simulation& simulation) { return places_of(simulation.sensors()); })
        .def(
            "run",
            [](Simulation& simulation, const GivenLight* given, Count count, Count from) {
                return watched([&](Progress& progress) {
                    return given != nullptr ? simulation.run(*given, {count, from}, progress)
                                            : simulation.run({count, from}, progress);
                });
            },
            light, events, first)
        .def(
            "event_numbers",
            [](Simulation& simulation, const GivenLight* given, Count count, Count from) {
                return to_numpy(watched(
                    [&](Progress& progress) { return simulation.event_numbers(given, {count, from}, progress); }));
            },
            light, events, first)
        .def(
            "run_to",
            [](Simulation& simulation, const std::filesystem::path& out, bool overwrite, Count count, Count from) {
                return dict_of(watched([&](Progress& progress) {
                    return simulation.run({count, from}, *open_writer(out, {overwrite}), progress);
                }));
            },
            nb::arg("out"), nb::arg("overwrite"), events, first)
        .def(
            "run_on_device",
            [](Simulation& simulation, std::string_view array, Count count, Count from) {
                return to_dlpack(watched(
                    [&](Progress& progress) { return simulation.run_on_device(array, {count, from}, progress); }));
            },
            nb::arg("array"), events, first)
        .def("trace",
             [](const Simulation& simulation, const Rows<6>& rays, std::uint32_t most) {
                 return to_dict(
                     watched([&](Progress& progress) { return trace(simulation, span_of<6>(rays), most, progress); }));
             })
        .def("check", [](const Simulation& simulation, double effort) {
            return watched([&](Progress& progress) { return check(simulation, effort, progress); });
        });
}

void bind_maps(nb::module_& module) {
    nb::class_<SlabMapper>(module, "SlabMapper")
        .def(
            "__init__",
            [](SlabMapper* self, const Simulation& simulation, std::string volume, std::array<std::uint32_t, 3> grid,
               std::optional<std::array<double, 6>> region, std::uint64_t count, double wavelength, double slab_bytes) {
                new (self) SlabMapper(simulation, {std::move(volume), grid, region, count, wavelength, slab_bytes});
            },
            nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
        .def("region", &SlabMapper::region)
        .def("shifts", &SlabMapper::shifts)
        .def("slabs", &SlabMapper::slabs)
        .def("run", [](SlabMapper& mapper, std::uint32_t index) {
            MapSlab slab = watched([&](Progress& progress) { return mapper.run(index, progress); });
            return nb::make_tuple(slab.first_layer, to_numpy(std::move(slab.emitted)), to_numpy(std::move(slab.direct)),
                                  to_numpy(std::move(slab.shifted)), slab.warnings);
        });
}

/// They are instances of the package's class of the same name.
std::vector<Parameter> parameters_of(const nb::list& given) {
    std::vector<Parameter> all;
    for (const nb::handle one : given) {
        const auto number = [&](const char* name) { return nb::cast<std::optional<double>>(one.attr(name)); };
        all.push_back({nb::cast<std::string>(one.attr("key")), number("start"), number("step"), number("low"),
                       number("high"), nb::cast<std::optional<std::array<double, 2>>>(one.attr("prior"))});
    }
    return all;
}

void bind_derivatives(nb::module_& module) {
    module.def("differentiate",
               [](const Simulation& simulation, const nb::list& given, std::vector<double> edges, double jitter) {
                   const std::vector<Parameter> parameters = parameters_of(given);
                   Derivatives found = watched([&](Progress& progress) {
                       return differentiate(simulation, parameters, {edges, jitter}, progress);
                   });
                   nb::list by;
                   for (Derivative& one : found.by)
                       by.append(nb::make_tuple(one.at, one.by_score, to_numpy(std::move(one.values)),
                                                to_numpy(std::move(one.errors))));
                   return nb::make_tuple(to_numpy(found.sensor_ids), found.photons, to_numpy(found.hits.values),
                                         to_numpy(found.hits.errors), by, found.warnings);
               });
    module.def("rank_properties", [](const Simulation& simulation, bool differences) {
        const Ranking found =
            watched([&](Progress& progress) { return rank_properties(simulation, differences, progress); });
        TextValues keys{};
        for (const Sensitivity& row : found.rows) keys.texts.push_back(row.key);
        return nb::make_tuple(to_dict({{"key", "", keys},
                                       column_of("value", "", found.rows, &Sensitivity::value),
                                       column_of("change", "%", found.rows, &Sensitivity::change),
                                       column_of("error", "%", found.rows, &Sensitivity::error)}),
                              found.warnings);
    });
}

void bind_fit(nb::module_& module) {
    nb::class_<Measurement>(module, "Measurement")
        .def_static("read", read_measurement)
        .def("__init__",
             [](Measurement* self, const std::string& name, const Rows<5>& rows) {
                 Measurement made{name};
                 for (const auto& [id, hits, low, high, dark] : span_of<5>(rows)) {
                     made.rows.push_back({std::uint32_t(id), hits,
                                          std::isnan(low) ? std::nullopt : std::optional(std::array{low, high}),
                                          std::isnan(dark) ? std::nullopt : std::optional(dark),
                                          name + ": row " + std::to_string(made.rows.size())});
                 }
                 new (self) Measurement(std::move(made));
             })
        .def_rw("settings", &Measurement::settings)
        .def_rw("photons", &Measurement::photons, nb::for_setter(nb::arg().none()));
    module.def("fit",
               [](const Simulation& simulation, const nb::list& free, std::vector<Measurement> data, int normalisation,
                  bool efficiencies, double dark, std::vector<std::uint32_t> dead, double jitter, double effort) {
                   const FitOptions options{parameters_of(free),
                                            std::move(data),
                                            FitOptions::Normalisation(normalisation),
                                            efficiencies,
                                            dark,
                                            std::move(dead),
                                            jitter,
                                            effort};
                   return to_json(watched([&](Progress& progress) { return fit(simulation, options, progress); }));
               });
}

}  // namespace
}  // namespace lucerna::python

NB_MODULE(_core, module) {
    using namespace lucerna::python;
    // Later translators are tried first.
    const nb::exception<lucerna::Error> error(module, "Error", PyExc_RuntimeError);
    const nb::exception<lucerna::InputError> input_error(module, "InputError",
                                                         nb::make_tuple(error, nb::handle(PyExc_ValueError)));
    for (const auto bind : {bind_setup, bind_results, bind_simulation, bind_maps, bind_derivatives, bind_fit})
        bind(module);
}
