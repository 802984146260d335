#include "gdml/rewrite.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "core/text_file.hpp"
#include "gdml/defines.hpp"
#include "gdml/included_file.hpp"
#include "gdml/materials.hpp"
#include "gdml/surface_words.hpp"
#include "gdml/xml_writer.hpp"

namespace lucerna::gdml {
namespace {

/// Of a material or a surface.
struct OpticsChange {
    Properties properties;  ///< those that are new or differ
    bool is_written = false;
};

Properties changed_properties(const Properties& before, const Properties& after) {
    Properties changed;
    for (const Property& property : after) {
        const Property *old = find_property(before, property.name), *now = find_property(after, property.name);
        if (now == &property && (old == nullptr || old->energies != now->energies || old->values != now->values))
            changed.push_back(property);
    }
    return changed;
}

/// Geant4 reverses the rows of one energy as it reads them.
std::string rows_of(const Property& property) {
    if (property.is_constant())
        return fmt::format("{1}*eV {0} {2}*eV {0}", property.values[0], kLowestUsual, kHighestUsual);
    std::string rows;
    const std::vector<double>& energies = property.energies;
    for (std::size_t first = 0, end = 0; first < energies.size(); first = end) {
        end = std::ranges::upper_bound(energies, energies[first]) - energies.begin();
        for (std::size_t i = end; i-- > first;)
            rows += fmt::format("{}{}*eV {}", rows.empty() ? "" : " ", energies[i], property.values[i]);
    }
    return rows;
}

std::string attribute_of(const XmlNode& node, const char* name) {
    const XmlAttribute* found = node.attribute(name);
    return found != nullptr ? found->value : "";
}

class Rewriter {
public:
    Rewriter(std::span<const Replacement> replacements, const Detector& read, const Detector& changed,
             std::filesystem::path out)
        : replacements_(replacements), read_(read), changed_(changed), out_(std::move(out)) {
        for (std::size_t i = 0; i < changed.materials.size(); ++i) {
            const Properties properties =
                changed_properties(read.materials[i].properties, changed.materials[i].properties);
            if (!properties.empty()) materials_[changed.materials[i].name] = {properties};
        }
        for (std::size_t i = 0; i < changed.surfaces.size(); ++i) {
            const OpticalSurface &now = changed.surfaces[i],
                                 old = i < read.surfaces.size() ? read.surfaces[i] : OpticalSurface{};
            const Properties properties = changed_properties(old.properties, now.properties);
            const auto settings = [](const OpticalSurface& of) {
                return std::tuple(of.name, of.model, finish_word(of), of.type, of.value);
            };
            if (!properties.empty() || settings(old) != settings(now)) surfaces_[now.name] = {properties};
        }
        find_new_attachments();
    }

    std::vector<GdmlFile> run(std::string text) {
        // The file may itself be one that was written so.
        while (text.find(matrix_prefix_) != std::string::npos) matrix_prefix_ += "new_";
        rewrite(std::move(text), read_.file, out_);
        for (const auto* changes : {&materials_, &surfaces_}) {
            for (const auto& [name, change] : *changes) {
                if (change.is_written) continue;
                throw InputError(
                    "{}: '{}' is made by a loop, so its changes cannot be written; define it outside the loop",
                    read_.file, name);
            }
        }
        for (const SkinSurface& skin : read_.skins)
            require_dropped(skins_, {read_.volumes[skin.volume].name}, skin.name);
        for (const BorderSurface& border : read_.borders) {
            if (border.from_placement == kNone || border.to_placement == kNone) continue;
            require_dropped(borders_,
                            {read_.placements[border.from_placement].name, read_.placements[border.to_placement].name},
                            border.name);
        }
        return std::move(files_);
    }

private:
    /// One file that is being written.
    struct Output {
        XmlWriter xml;
        std::filesystem::path source;
        bool is_main;
    };

    void find_new_attachments() {
        std::set<std::array<std::uint32_t, 3>> old;
        for (const SkinSurface& skin : read_.skins) old.insert({skin.surface, skin.volume, kNone - 1});
        for (const BorderSurface& border : read_.borders)
            old.insert({border.surface, border.from_placement, border.to_placement});
        for (const SkinSurface& skin : changed_.skins) {
            if (!old.contains({skin.surface, skin.volume, kNone - 1}))
                skins_[{changed_.volumes[skin.volume].name}] = {skin.name, skin.surface};
        }
        for (const BorderSurface& border : changed_.borders) {
            if (old.contains({border.surface, border.from_placement, border.to_placement})) continue;
            borders_[{changed_.placements[border.from_placement].name, changed_.placements[border.to_placement].name}] =
                {border.name, border.surface};
        }
    }

    void rewrite(std::string text, const std::filesystem::path& source, const std::filesystem::path& path) {
        Warnings unused;
        const Document document(std::move(text), source, unused);
        const std::size_t place = files_.size();
        files_.push_back({path});
        Output out{{}, source, place == 0};
        out.xml.comment(fmt::format(" {}, from another file and a setup ", kGdmlMark));
        const XmlNode& root = document.root();
        out.xml.open("gdml", {{"xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"},
                              {"xsi:noNamespaceSchemaLocation", schema_of(root)}});
        const XmlNode* section = root.first_child;
        out.xml.open("define");
        write_matrices(out);
        if (section != nullptr && section->tag == std::string_view("define")) {
            copy_children(*section, out);
            section = section->next_sibling;
        }
        out.xml.close();
        if (out.is_main && root.child("materials") == nullptr) {
            out.xml.open("materials");
            add_nist_materials(out);
            out.xml.close();
        }
        for (; section != nullptr; section = section->next_sibling) copy(*section, out);
        files_[place].text = out.xml.finish();
    }

    static std::string schema_of(const XmlNode& root) {
        for (const XmlAttribute& attribute : root.attributes) {
            if (std::string_view(attribute.name).ends_with("noNamespaceSchemaLocation")) return attribute.value;
        }
        return "http://cern.ch/service-spi/app/releases/GDML/schema/gdml.xsd";
    }

    void copy_children(const XmlNode& node, Output& out) {
        for (const XmlNode* child = node.first_child; child != nullptr; child = child->next_sibling) copy(*child, out);
    }

    void copy(const XmlNode& node, Output& out) {
        const std::string_view tag = node.tag;
        const std::string name = attribute_of(node, "name");
        if (drop_if_superseded(node)) return;
        std::map<std::string, std::string> attributes = new_attributes(node, out);
        const std::string text = tag == "expression" && attributes.contains("value")
                                     ? attributes.extract("value").mapped()
                                     : std::string(trim(node.text));
        out.xml.open(node.tag);
        for (const XmlAttribute& attribute : node.attributes) {
            const auto other = attributes.extract(attribute.name);
            out.xml.attribute(attribute.name, other ? other.mapped() : attribute.value);
        }
        for (const auto& [key, value] : attributes) out.xml.attribute(key.c_str(), value);
        if (!text.empty()) out.xml.text(text);

        auto& changes = tag == "material" ? materials_ : surfaces_;
        if ((tag == "material" || tag == "opticalsurface") && changes.contains(name)) {
            copy_with_properties(node, changes.at(name), out);
        } else {
            copy_children(node, out);
        }
        if (out.is_main && node.parent->parent == nullptr && node.parent->child(tag) == &node) {
            if (tag == "materials") add_nist_materials(out);
            if (tag == "solids") add_surfaces(out);
            if (tag == "structure") add_attachments(out);
        }
        out.xml.close();
    }

    /// An old skin or border that stayed would win over the new one in its place.
    template <class Attachments>
    void require_dropped(const Attachments& added, const std::vector<std::string>& place,
                         const std::string& name) const {
        if (!added.contains(place) || dropped_.contains(place)) return;
        throw InputError("{}: '{}' is made by a loop, so it cannot be replaced in the file; define it outside the loop",
                         read_.file, name);
    }

    /// Returns whether it is a skin or a border whose place another has taken.
    bool drop_if_superseded(const XmlNode& node) {
        const std::string_view tag = node.tag;
        if (tag != "skinsurface" && tag != "bordersurface") return false;
        std::vector<std::string> references;
        for (const XmlNode* child = node.first_child; child != nullptr; child = child->next_sibling)
            references.push_back(attribute_of(*child, "ref"));
        if (!(tag == "skinsurface" ? skins_ : borders_).contains(references)) return false;
        dropped_.insert(references);
        return true;
    }

    std::map<std::string, std::string> new_attributes(const XmlNode& node, Output& out) {
        const std::string_view tag = node.tag;
        const std::string name = attribute_of(node, "name");
        if (tag == "file") return {{"name", rewrite_module(name, out.source)}};
        if (tag == "materialref" && renamed_.contains(attribute_of(node, "ref")))
            return {{"ref", own_name(attribute_of(node, "ref"))}};
        if (tag == "opticalsurface" && surfaces_.contains(name))
            return settings_of(*std::ranges::find(changed_.surfaces, name, &OpticalSurface::name));
        const bool is_define = tag == "constant" || tag == "variable" || tag == "quantity" || tag == "expression";
        const Replacement* replacement = is_define && node.parent->tag != std::string_view("loop")
                                             ? replacement_for(replacements_, trim(name))
                                             : nullptr;
        if (replacement == nullptr) return {};
        if (replacement->number) return {{"value", fmt::to_string(*replacement->number)}};
        const std::string unit = tag == "quantity" ? attribute_of(node, "unit") : "";
        return {{"value",
                 unit.empty() ? replacement->expression : fmt::format("({})/({})", replacement->expression, unit)}};
    }

    /// Returns the name of its copy.
    std::string rewrite_module(const std::string& name, const std::filesystem::path& includer) {
        const auto file =
            find_included_file(name, {includer.parent_path(), std::filesystem::path(read_.file).parent_path(), ""});
        if (!file)
            throw InputError("{}: its module '{}' is made by a loop or has gone, so it cannot be written",
                             includer.native(), name);
        const auto [known, is_new] = modules_.try_emplace(
            std::filesystem::canonical(*file), fmt::format("{}-module{}.gdml", out_.stem().native(), files_.size()));
        if (is_new) rewrite(read_file_bytes(*file), *file, out_.parent_path() / known->second);
        return known->second;
    }

    static std::map<std::string, std::string> settings_of(const OpticalSurface& surface) {
        return {{"model", surface_model_words()[std::size_t(surface.model)]},
                {"finish", finish_word(surface)},
                {"type", surface_type_words()[std::size_t(surface.type)]},
                {"value", fmt::to_string(surface.value)}};
    }

    /// A material and a surface may have one name.
    std::string matrix_name(const OpticsChange& change, const Property& property) const {
        const auto number = std::ranges::find(owners_, &change) - owners_.begin();
        return fmt::format("{}{}_{}", matrix_prefix_, number + 1, property.name);
    }

    void write_matrices(Output& out) {
        owners_.clear();
        for (const auto* changes : {&materials_, &surfaces_}) {
            for (const auto& [name, change] : *changes) {
                owners_.push_back(&change);
                for (const Property& property : change.properties) {
                    const bool is_table = !property.is_constant() || wants_table(property.name);
                    out.xml.leaf("matrix",
                                 {{"name", matrix_name(change, property)},
                                  {"coldim", is_table ? "2" : "1"},
                                  {"values", is_table ? rows_of(property) : fmt::to_string(property.values[0])}});
                }
            }
        }
    }

    void write_properties(OpticsChange& change, Output& out) const {
        for (const Property& property : change.properties)
            out.xml.leaf("property", {{"name", property.name}, {"ref", matrix_name(change, property)}});
        change.is_written = true;
    }

    /// The schema wants the properties first.
    void copy_with_properties(const XmlNode& node, OpticsChange& change, Output& out) {
        for (const bool properties : {true, false}) {
            for (const XmlNode* child = node.first_child; child != nullptr; child = child->next_sibling) {
                if ((child->tag == std::string_view("property")) != properties) continue;
                if (!properties ||
                    find_property(change.properties, display_name(attribute_of(*child, "name"))) == nullptr)
                    copy(*child, out);
            }
            if (properties) write_properties(change, out);
        }
    }

    /// One of Geant4's own cannot be given properties in a file, so a material made of it takes its place.
    bool is_changed_nist(const std::string& name) const {
        const auto found = materials_.find(name);
        return name.starts_with("G4_") && found != materials_.end() && !found->second.is_written;
    }
    static std::string own_name(const std::string& nist) { return nist.substr(3) + "_optical"; }

    void add_nist_materials(Output& out) {
        for (const Material& material : changed_.materials) {
            if (!is_changed_nist(material.name)) continue;
            OpticsChange& change = materials_.at(material.name);
            out.xml.open("material", {{"name", own_name(material.name)}});
            write_properties(change, out);
            out.xml.leaf("T", {{"unit", "K"}, {"value", fmt::to_string(material.temperature_k)}});
            out.xml.leaf("D", {{"unit", "g/cm3"}, {"value", fmt::to_string(material.density_g_cm3)}});
            out.xml.leaf("fraction", {{"n", "1"}, {"ref", material.name}});
            out.xml.close();
            renamed_.insert(material.name);
        }
    }

    void add_surfaces(Output& out) {
        for (const OpticalSurface& surface : std::span(changed_.surfaces).subspan(read_.surfaces.size())) {
            out.xml.open("opticalsurface", {{"name", surface.name}});
            for (const auto& [key, value] : settings_of(surface)) out.xml.attribute(key.c_str(), value);
            write_properties(surfaces_.at(surface.name), out);
            out.xml.close();
        }
    }

    void add_attachments(Output& out) const {
        for (const bool is_skin : {true, false}) {
            for (const auto& [references, attachment] : is_skin ? skins_ : borders_) {
                out.xml.open(
                    is_skin ? "skinsurface" : "bordersurface",
                    {{"name", attachment.name}, {"surfaceproperty", changed_.surfaces[attachment.surface].name}});
                for (const std::string& name : references)
                    out.xml.leaf(is_skin ? "volumeref" : "physvolref", {{"ref", name}});
                out.xml.close();
            }
        }
    }

    struct Attachment {
        std::string name;
        std::uint32_t surface;
    };

    std::span<const Replacement> replacements_;
    const Detector &read_, &changed_;
    std::filesystem::path out_;
    std::map<std::string, OpticsChange> materials_, surfaces_;
    std::vector<const OpticsChange*> owners_;
    std::set<std::string> renamed_;
    std::map<std::vector<std::string>, Attachment> skins_, borders_;  ///< the new ones, by what they refer to
    std::set<std::vector<std::string>> dropped_;                      ///< the places of the old ones that were left out
    std::string matrix_prefix_ = "changed_";
    std::map<std::filesystem::path, std::string> modules_;
    std::vector<GdmlFile> files_;
};

}  // namespace
}  // namespace lucerna::gdml

namespace lucerna {

std::vector<GdmlFile> rewrite_gdml(std::string text, std::span<const Replacement> replacements, const Detector& read,
                                   const Detector& changed, const std::filesystem::path& out) {
    return gdml::Rewriter(replacements, read, changed, out).run(std::move(text));
}

}  // namespace lucerna
