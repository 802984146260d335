#include "gdml/document.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna::gdml {
namespace {

std::string_view tag_name_at(std::string_view text, std::size_t at) {
    const std::string_view rest = text.substr(std::min(at, text.size()), 80);
    return rest.substr(0, rest.find_first_of(std::string_view(" \t\r\n/<>\0", 8)));
}

std::string_view root_name(std::string_view text) {
    for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<', at + 1)) {
        if (text.substr(at).starts_with("<!--")) {
            at = text.find("-->", at);
            if (at == std::string_view::npos) break;
        } else if (!text.substr(at).starts_with("<?")) {
            return tag_name_at(text, at + 1);
        }
    }
    return {};
}

}  // namespace

Document::Document(std::string text, const std::filesystem::path& file, Warnings& warnings) {
    if (trim(text).empty()) throw InputError("{}:1: the file is empty", file.string());
    if (text.find('\n') == std::string_view::npos) std::ranges::replace(text, '\r', '\n');
    source_ = expand_entities(std::move(text), file);
    std::string& all = source_.text;
    for (std::size_t at = all.find('\n'); at != std::string_view::npos; at = all.find('\n', at + 1))
        line_ends_.push_back(at);
    mend_root_end_tag(warnings);

    const std::size_t last = all.find_last_not_of(" \t\r\n");
    const std::size_t nul = all.find('\0');  // the parser stops there, and writes others of its own
    const pugi::xml_parse_result result =
        xml_.load_buffer_inplace(all.data(), all.size(), pugi::parse_default, pugi::encoding_utf8);
    if (result) return;
    const auto offset = std::size_t(result.offset);
    if (result.status == pugi::status_out_of_memory) throw Error("{}: out of memory while parsing", file.string());
    if (nul != std::string_view::npos && offset + 1 >= nul) {
        throw InputError("{}: there is a NUL byte here, so the file is damaged or is not text", origin_at(nul));
    }
    if (result.status == pugi::status_no_document_element) {
        throw InputError("{}:1: this is not GDML: it holds no XML element", file.string());
    }
    std::string cause = lower_case(result.description()) + "; mend the tag here";
    if (result.status == pugi::status_end_element_mismatch) {
        cause = offset >= last ? "the file ends before its elements are closed; it may have been cut short"
                               : fmt::format("</{}> does not close the element that is open here; tags must nest",
                                             tag_name_at(all, offset));
    }
    throw InputError("{}: not well-formed XML: {}", origin_at(offset), cause);
}

std::string Document::origin_at(std::size_t offset) const {
    const auto& stretch = *--std::ranges::upper_bound(source_.stretches, offset, {}, &ExpandedText::Stretch::offset);
    const auto lines =
        std::ranges::lower_bound(line_ends_, offset) - std::ranges::lower_bound(line_ends_, stretch.offset);
    return fmt::format("{}:{}", source_.files[stretch.file], stretch.line + lines);
}

/// Geant4 reads a file that opens as <gdml_simple_extension> and closes as </gdml>, or the reverse.
void Document::mend_root_end_tag(Warnings& warnings) {
    std::string& text = source_.text;
    std::string_view body = std::string_view(text).substr(0, text.find_last_not_of(" \t\r\n") + 1);
    while (body.ends_with("-->") && body.rfind("<!--") != std::string_view::npos) {
        body = body.substr(0, body.rfind("<!--"));
        body = body.substr(0, body.find_last_not_of(" \t\r\n") + 1);
    }
    const std::size_t at = body.rfind("</");
    if (at == std::string_view::npos) return;
    const std::string opened(root_name(text)), closed(tag_name_at(body, at + 2));
    if (opened == closed || !lower_case(closed).starts_with("gdml")) return;
    warnings.add("root end tag", [&] {
        return fmt::format("{}: <{}> is closed by </{}>; give both one name", origin_at(at), opened, closed);
    });
    text.replace(at + 2, closed.size(), opened);
}

}  // namespace lucerna::gdml
