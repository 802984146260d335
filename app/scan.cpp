#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/scan/options.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/opticks/pmt_folder.hpp"
#include "io/output_guard.hpp"
#include "run/load.hpp"

namespace lucerna {
namespace {

using Ids = std::vector<std::uint32_t>;

std::vector<ScanKind> kinds_named(const std::string& name) {
    std::vector<ScanKind> kinds;
    std::vector<std::string> names{"all", "film", "bench"};
    for (const ScanTraits& traits : scan_kinds()) {
        names.emplace_back(traits.name);
        // k is part of rindex.
        if (name == "all" || traits.name == (name == "kindex" ? "rindex" : name)) kinds.push_back(traits.kind);
    }
    if (kinds.empty()) throw InputError("'{}' is not a kind of scan; {}", name, suggest(name, names));
    return kinds;
}

void take_polarisation(ScanOptions& options, float& s_fraction) {
    const std::optional<std::string> given = options.take("--polarisation");
    if (!given) return;
    const std::map<std::string, std::string> words{
        {"s", "1"}, {"p", "0"}, {"unpolarised", "0.5"}, {"unpolarized", "0.5"}};
    const auto word = words.find(lower_case(*given));
    if (word == words.end() && given->find_first_of("0123456789") == std::string::npos) {
        throw InputError("--polarisation: '{}' is neither a share nor a word for one; {}", *given,
                         suggest(*given, {"s", "p", "unpolarised"}));
    }
    options.given["--polarisation"] = word != words.end() ? word->second : *given;
    options.take_one("--polarisation", 0, 1, s_fraction);
}

ScanSettings take_settings(ScanOptions& options, std::span<const ScanKind> kinds) {
    using enum ScanKind;
    const auto over = [&](ScanDomain domain) {
        return std::ranges::any_of(kinds, [&](ScanKind kind) { return traits_of(kind).domain == domain; });
    };
    const auto has = [&](std::initializer_list<ScanKind> some) {
        return std::ranges::find_first_of(kinds, some) != kinds.end();
    };
    ScanSettings settings;
    if (over(ScanDomain::mu)) options.take_one("--wavelength", kShortest, kLongest, settings.wavelength);
    if (over(ScanDomain::energy) && !options.take("--energy", kHc / kLongest, kHc / kShortest, settings.energies_ev))
        options.take("--wavelength", kShortest, kLongest, settings.energies_ev, [](double nm) { return kHc / nm; });
    if (over(ScanDomain::theta))
        options.take("--theta", 0, 180, settings.thetas, [](double x) { return x * kPi / 180; });
    if (over(ScanDomain::cos_theta)) options.take("--cos-theta", -1, 1, settings.cosines);
    if (over(ScanDomain::mu) && !options.take("--mu", -1, 1, settings.mus) &&
        !options.take("--theta", 0, 180, settings.mus, [](double x) { return -cos_degrees(x); })) {
        options.take("--cos-theta", -1, 1, settings.mus, [](double x) { return -x; });
    }
    if (has({art, arte, atqc})) take_polarisation(options, settings.s_fraction);
    if (has({spec_ce, atqc})) options.take_one("--hit-cos-theta", -1, 1, settings.cos_polar);
    return settings;
}

/// A model that leaves its tubes unlisted has those of its detector.
PmtSettings model_of(const Settings& setup) {
    PmtSettings model = setup.scene.pmt;
    if (!model.categories.empty() && !model.default_category()) return model;
    SceneSettings settings = setup.scene;
    settings.pmt.enabled = true;
    const auto scene = make_scene(load_model(setup), settings);
    model = scene->cathodes().settings();
    const std::optional<std::uint32_t> rest = model.default_category();
    if (!rest) {
        throw InputError(
            "{}: it has no PMT model; name its photocathode with --set pmt.surfaces=NAME, or its bare tubes "
            "with --set pmt.volumes=NAME",
            setup.geometry.native());
    }
    for (std::size_t row = 0; const Sensor& sensor : scene->sensors().list()) {
        const bool listed = std::ranges::binary_search(setup.scene.pmt.table, sensor.id, {}, &PmtEntry::id);
        const std::uint32_t category = scene->cathodes().tubes()[row++].category;
        if (category == *rest && !listed) model.table.push_back({sensor.id, category});
    }
    std::ranges::sort(model.table, {}, &PmtEntry::id);
    return model;
}

/// Into `ids` and `small_ids`. An id outside the model counts as large, and is refused later.
void sort_by_size(const PmtSettings& model, const Ids& ids, ScanSettings& sorted) {
    for (std::size_t i = 0; const std::optional<PmtEntry>& entry : model.find(ids))
        (entry && model.categories[entry->category].is_small() ? sorted.small_ids : sorted.ids).push_back(ids[i++]);
}

/// Those of Opticks' sample that the model has, and the first tube of each category that they miss.
Ids sample_ids(const PmtSettings& model, const Ids& all) {
    Ids sample{0, 10, 55, 98, 100, 137, 1000, 10000, 17611, 50000, 51000, 52000, 52399, 52400, 52747, 54000, 54004};
    std::erase_if(sample, [&](std::uint32_t id) { return !std::ranges::binary_search(all, id); });
    std::vector<bool> seen(model.categories.size());
    for (const auto& entry : model.find(sample)) seen[entry->category] = true;
    for (const auto& entry : model.find(all)) {
        if (!seen[entry->category]) sample.push_back(entry->id);
        seen[entry->category] = true;
    }
    std::ranges::sort(sample);
    return sample;
}

void take_ids(ScanOptions& options, std::span<const ScanKind> kinds, const PmtSettings& model,
              const ScanSettings& whole, ScanSettings& settings) {
    const ScanItems items = traits_of(kinds[0]).items;
    const bool by_id = kinds.size() > 1 || items == ScanItems::tubes || items == ScanItems::small_tubes;
    const std::optional<std::string> text = by_id ? options.take("--ids") : std::nullopt;
    if (text && lower_case(*text) == "all") {
        settings.ids = whole.ids;
    } else if (text) {
        const Ids ids = expand_ids(parse_ids(*text));
        if (ids.empty()) throw InputError("--ids: it is empty; give ids such as 0,10,100-199, or all");
        if (kinds.size() > 1) {
            sort_by_size(model, ids, settings);
        } else {
            (items == ScanItems::tubes ? settings.ids : settings.small_ids) = ids;
        }
    }
    if (settings.ids.empty()) settings.ids = sample_ids(model, whole.ids);
    if (settings.small_ids.empty()) settings.small_ids = whole.small_ids;
}

Settings setup_of(const ScanOptions& options) {
    if (options.setup.file().empty() || !holds_opticks_pmts(options.setup.file())) return options.setup.load();
    Settings setup;
    setup.scene.pmt = read_opticks_pmts(options.setup.file());
    options.setup.apply(setup);
    return setup;
}

int scan(ScanOptions& options) {
    options.kind = lower_case(options.kind);
    if (options.kind == "film") return scan_any_stack(options);
    if (options.kind == "bench") return scan_on_test_stand(options);
    const std::vector<ScanKind> kinds = kinds_named(options.kind);
    const std::optional<ScanFormat> format = format_of(options);
    if (format && kinds.size() > 1)
        throw InputError("--out {}: scan all writes many arrays; name a folder", options.out);
    ScanSettings settings = take_settings(options, kinds), whole;
    const Settings setup = setup_of(options);
    const PmtSettings model = model_of(setup);
    sort_by_size(model, model.listed_ids(), whole);
    take_ids(options, kinds, model, whole, settings);
    options.refuse_the_rest();

    if (format) check_output(options.out, OutputKind::scan, options.overwrite);
    const auto backend = open_backend(setup);
    Scanner scanner(*backend, model);
    if (kinds.size() == 1 && scanner.shape(kinds[0], settings)[0] == 0) {
        throw InputError(
            "the PMT model has no {} tubes, so scan {} has nothing to show; add a [[pmt.category]] of them",
            options.kind.starts_with("s_") ? "small" : "large", options.kind);
    }
    Progress progress;
    std::vector<ScanReport> reports;
    {
        const Watch watch(progress, "scanning");
        reports = format ? std::vector{write_scan(scanner, kinds[0], settings, options.out, *format, progress)}
                         : write_scan_folder(scanner, kinds, settings, whole, options.out, options.overwrite, progress);
    }
    for (const ScanReport& done : reports) {
        report(fmt::format("{}: shape ({}), kernel time {:.3f} ms", traits_of(done.kind).name,
                           fmt::join(done.shape, ", "), 1e3 * done.kernel_seconds));
    }
    report(fmt::format("scanned on {} ({}); wrote {}", backend->name(), backend->device(), options.out));
    return 0;
}

}  // namespace

void declare_scan(Command& program) {
    Command command = program.subcommand("scan", "Tabulate the PMT model, or any stack of thin films",
                                         "lucerna scan art --ids 0,1 --wavelength 420 --out art.csv");
    const auto options = std::make_shared<ScanOptions>();
    std::string kinds;
    for (const ScanTraits& traits : scan_kinds()) kinds += fmt::format("{}, ", traits.name);
    command.option("KIND", "KIND", kinds + "all, film, or bench", options->kind, Command::Need::required);
    options->setup.declare_file(command, Command::Need::optional);
    command.option("--out", "PATH", "A .csv file, a .npy file, or a folder for Opticks' qscan/ and qpmt/", options->out,
                   Command::Need::required);
    command.flag("--overwrite", "Replace a folder's earlier scans", options->overwrite);

    const auto declare = [&](const char* name, const char* value, const char* help) {
        command.option(name, value, help, [options, name](const std::string& text) { options->given[name] = text; });
    };
    declare("--ids", "IDS", "PMTs, such as 0,10,100-199, or all (default: a sample)");
    declare("--wavelength", "LIST", "In nm (default 440; for bench 420). A LIST is a,b,c or FIRST:LAST:POINTS");
    declare("--energy", "LIST", "In eV (default 1.55:15.5:1396)");
    declare("--theta", "LIST", "In degrees: of incidence, where above 90 is from the vacuum; for cetheta, of the hit");
    declare("--cos-theta", "LIST", "The same as cosines");
    declare("--mu", "LIST", "Minus the cosine of incidence, as in Opticks (default: 900 angles from -1 to 1)");
    declare("--polarisation", "s|p|SHARE", "Or unpolarised. SHARE is that of the power in S (default p)");
    declare("--hit-cos-theta", "COS", "The place on the tube, for its collection efficiency (default 0.5)");
    declare("--layers", "STACK",
            "For film: index[:thickness] in the order met, such as 1.48,1.94:36.5,2.27+1.41i:21.1,1");
    declare("--category", "NAME", "For bench: the kind of tube (default: the setup's first)");
    declare("--medium", "INDEX", "For bench: the refractive index round the tube (default 1)");
    declare("--count", "N", "For bench: the photons for each point (default 20000)");
    options->setup.declare_scene(command);
    options->setup.declare_backend(command);
    command.action([options] { return scan(*options); });
}

}  // namespace lucerna
