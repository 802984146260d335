#include "app/commands.hpp"
#include "app/console.hpp"
#include "core/error.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"
#include "study/comparison.hpp"

namespace lucerna {
namespace {

/// Of a distribution that differs, so many bins are listed.
constexpr std::size_t kBinsShown = 6;

struct CompareCommand {
    std::string a, b, out;
    double level = Comparison::kUsualLevel;
    bool json = false, overwrite = false;
};

void report_folder(char letter, const EventDistributions& distributions) {
    report(fmt::format("{}: {}{}{}", letter, distributions.folder.native(),
                       distributions.photons ? fmt::format(", {} photons", *distributions.photons) : "",
                       distributions.hits ? fmt::format(", {} hits", *distributions.hits) : ""));
}

void report_bins(const Contrast& contrast) {
    report(fmt::format("\n{:<44}{:>12}{:>10}{:>12}{:>10}{:>8}", contrast.name, "A", "", "B", "", "pull"));
    const std::vector<const Contrast::Bin*> worst = contrast.worst();
    for (const Contrast::Bin* bin : std::span(worst).first(min(kBinsShown, worst.size()))) {
        report(fmt::format("  {:<42}{:>12}{:>9.3f}%{:>12}{:>9.3f}%{:>+8.1f}", bin->label, bin->a,
                           100 * double(bin->a) / double(contrast.total_a), bin->b,
                           100 * double(bin->b) / double(contrast.total_b), bin->pull));
    }
}

void report_comparison(const Comparison& comparison, double level) {
    report(fmt::format("\n{:<17}{:>12}{:>7}{:>11}  {:<8}{}", "", "chi-square", "ndf", "p", "", "largest pull"));
    for (const Contrast& contrast : comparison.contrasts) {
        const Contrast::Bin& worst = *contrast.worst()[0];
        report(fmt::format("{:<17}{:>12.1f}{:>7}{:>11.2g}  {:<8}{:+.1f}  {}", contrast.name, contrast.chi_square,
                           contrast.degrees, contrast.probability, contrast.agrees ? "agree" : "DIFFER", worst.pull,
                           worst.label));
    }
    for (const Contrast& contrast : comparison.contrasts) {
        if (!contrast.agrees || contrast.name == "fates") report_bins(contrast);
    }
    report("");
    for (const std::string& note : comparison.notes) report("Note: " + note);
    report(fmt::format("A and B {}, at a level of {:g}", comparison.agrees() ? "agree" : "differ", level));
}

int compare_folders(const CompareCommand& options) {
    if (!options.out.empty()) check_output(options.out, OutputKind::comparison, options.overwrite);
    Progress progress;
    const Watch watch(progress, "reading");
    const EventDistributions a = distributions_of(options.a, progress), b = distributions_of(options.b, progress);
    const Comparison comparison = compare(a, b, options.level);
    if (!options.out.empty()) write_text_file(options.out, to_csv(comparison));
    if (options.json) {
        report(to_json(comparison));
    } else {
        report_folder('A', a);
        report_folder('B', b);
        report_comparison(comparison, options.level);
    }
    confirm_reported();
    return comparison.agrees() ? 0 : 1;
}

}  // namespace

void declare_compare(Command& program) {
    const auto options = std::make_shared<CompareCommand>();
    Command command =
        program.subcommand("compare", "Test whether two events agree; the exit status is 1 if they differ",
                           "lucerna compare results geant4-results");
    command.option("A", "",
                   "A run's file, or an event folder: Lucerna's, Opticks', or photon.npy and seq.npy from Geant4",
                   options->a, Command::Need::required);
    command.option("B", "", "Another", options->b, Command::Need::required);
    command.option("--level", "P", "The chance that equal setups are said to differ (default 0.001)",
                   [options](const std::string& text) {
                       options->level = parse_real(text);
                       if (options->level <= 0 || options->level >= 1)
                           throw InputError("'{}' is not between 0 and 1", text);
                   });
    command.option("--out", "OUT.csv", "Also write every bin with its pull", options->out);
    command.flag("--overwrite", "Replace that file, whatever it holds", options->overwrite);
    command.flag("--json", "Print the result as JSON", options->json);
    command.action([options] { return compare_folders(*options); });
}

}  // namespace lucerna
