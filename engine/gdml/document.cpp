#include "gdml/document.hpp"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "gdml/included_file.hpp"
#include "gdml/limits.hpp"

namespace lucerna::gdml {
namespace {

const char* chars_of(const xmlChar* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

/// Slips that leave no doubt about what the file means.
bool is_harmless_slip(const xmlError& error) {
    constexpr std::array kCodes{XML_ERR_HYPHEN_IN_COMMENT, XML_ERR_RESERVED_XML_NAME, XML_ERR_MISSING_ENCODING,
                                XML_ERR_SPACE_REQUIRED, XML_ERR_LT_IN_ATTRIBUTE};
    const bool undeclared = error.code == XML_WAR_UNDECLARED_ENTITY;
    return std::ranges::count(kCodes, error.code) > 0 || error.domain == XML_FROM_NAMESPACE ||
           (error.level == XML_ERR_WARNING && !undeclared);
}

}  // namespace

/// Builds the tree from libxml2's events. Its own tree would take several times the memory, and would not tell which
/// file an entity's elements came from.
class Document::Parser {
public:
    Parser(Document& document, Warnings& warnings) : document_(document), warnings_(warnings) {}

    void parse(const std::string& bytes) {
        xmlSAXHandler events{};
        xmlSAXVersion(&events, 2);
        events.startElementNs = on_start;
        events.endElementNs = on_end;
        events.characters = events.ignorableWhitespace = events.cdataBlock = on_text;
        events.entityDecl = on_entity;
        events.getEntity = on_reference;
        events.externalSubset = nullptr;
        events.comment = nullptr;
        events.processingInstruction = nullptr;
        events.reference = nullptr;

        const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> context(xmlNewSAXParserCtxt(&events, nullptr),
                                                                               xmlFreeParserCtxt);
        if (!context) throw std::bad_alloc();
        context_ = context.get();
        context_->_private = this;
        xmlCtxtSetOptions(context_, XML_PARSE_RECOVER | XML_PARSE_NOENT | XML_PARSE_HUGE | XML_PARSE_NONET);
        xmlCtxtSetErrorHandler(context_, on_error, context_);
        xmlCtxtSetResourceLoader(context_, on_load, context_);
        allow_for(bytes);
        xmlFreeDoc(xmlCtxtParseDocument(context_, input_of(document_.files_[0], bytes)));
        if (failure_) std::rethrow_exception(failure_);
        if (document_.root_ == nullptr) throw InputError("{}:1: this is not GDML: it holds no XML element", file(0));
        if (!open_.empty()) refuse_as_cut_short();
    }

private:
    struct Place {
        std::uint32_t file, line;
    };
    struct OpenElement {
        XmlNode *node, *last_child;
        std::string text;
    };
    struct ExternalEntity {
        std::string name, address;
        std::uint32_t declared_in;
        std::optional<std::uint32_t> file;  ///< once it is read
        std::string bytes;
    };

    /// No exception may pass through libxml2, so the first is kept, and the parser is stopped.
    template <class Work>
    static void guarded(void* context, const Work& work) noexcept {
        Parser& parser = *static_cast<Parser*>(static_cast<xmlParserCtxt*>(context)->_private);
        if (parser.failure_) return;
        try {
            work(parser);
        } catch (...) {
            parser.failure_ = std::current_exception();
            xmlStopParser(parser.context_);
        }
    }

    static void on_start(void* context, const xmlChar* tag, const xmlChar* prefix, const xmlChar* /*uri*/,
                         int /*namespace_count*/, const xmlChar** /*namespaces*/, int count, int /*defaulted*/,
                         const xmlChar** attributes) {
        guarded(context,
                [&](Parser& parser) { parser.open(parser.name(prefix, tag), attributes, std::size_t(count)); });
    }
    static void on_end(void* context, const xmlChar* /*tag*/, const xmlChar* /*prefix*/, const xmlChar* /*uri*/) {
        guarded(context, [](Parser& parser) { parser.close(); });
    }
    static void on_text(void* context, const xmlChar* text, int length) {
        guarded(context, [&](Parser& parser) {
            const std::string_view piece(chars_of(text), std::size_t(length));
            if (parser.open_.empty()) return;
            std::string& all = parser.open_.back().text;
            if (!all.empty() || !trim(piece).empty()) all += piece;
        });
    }
    /// After any error libxml2 skips the references to entities, and after a hundred it reports no more. A harmless
    /// slip must do neither.
    static void forget_slips(void* context) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        auto& state = *static_cast<xmlParserCtxt*>(context);
        state.wellFormed = 1;
        state.nbErrors = state.nbWarnings = 0;
#pragma GCC diagnostic pop
    }
    static xmlEntity* on_reference(void* context, const xmlChar* name) {
        forget_slips(context);
        return xmlSAX2GetEntity(context, name);
    }
    static void on_error(void* context, const xmlError* error) {
        forget_slips(context);
        guarded(context, [&](Parser& parser) { parser.judge(*error); });
    }

    /// libxml2 is given a number in place of an entity's address, so that it can open nothing by itself.
    static void on_entity(void* context, const xmlChar* name, int type, const xmlChar* /*public_id*/,
                          const xmlChar* address, xmlChar* content) {
        guarded(context, [&](Parser& parser) {
            if (address == nullptr) return xmlSAX2EntityDecl(context, name, type, nullptr, nullptr, content);
            const std::string key = fmt::format("entity:{}", parser.entities_.size());
            parser.entities_[key] = {chars_of(name), chars_of(address), parser.place().file};
            xmlSAX2EntityDecl(context, name, type, nullptr, reinterpret_cast<const xmlChar*>(key.c_str()), content);
        });
    }
    static xmlParserErrors on_load(void* context, const char* key, const char* /*public_id*/, xmlResourceType /*type*/,
                                   xmlParserInputFlags /*flags*/, xmlParserInput** input) {
        *input = nullptr;
        guarded(context, [&](Parser& parser) { *input = parser.load(parser.entities_.at(key)); });
        return *input != nullptr ? XML_ERR_OK : XML_IO_ENOENT;
    }

    static xmlParserInput* input_of(const std::string& name, const std::string& bytes) {
        // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): libxml2 has no name for no flags
        const xmlParserInputFlags no_flags{};
        xmlParserInput* const input = xmlNewInputFromMemory(name.c_str(), bytes.data(), bytes.size(), no_flags);
        if (input == nullptr) throw std::bad_alloc();
        return input;
    }

    xmlParserInput* load(ExternalEntity& entity) {
        if (!entity.file) {
            const std::filesystem::path folder = std::filesystem::path(file(entity.declared_in)).parent_path();
            const auto found = find_included_file(entity.address, {folder, ""});
            if (!found) {
                const bool remote =
                    entity.address.find("://") != std::string::npos && !entity.address.starts_with("file:");
                throw InputError("{}: entity '{}' names '{}', which {}", here(), entity.name, entity.address,
                                 remote ? "is on the network; save it beside this file and name the copy"
                                        : "is not a file beside this one or in the working directory");
            }
            entity.bytes = read_file_bytes(*found);
            entity.file = std::uint32_t(document_.files_.size());
            document_.files_.push_back(found->string());
            allow_for(entity.bytes);
        }
        return input_of(file(*entity.file), entity.bytes);
    }

    /// Sets how far entities may expand, now that these bytes are among the sources.
    void allow_for(const std::string& bytes) {
        source_bytes_ += bytes.size();
        if (source_bytes_ > kMaxTextBytes)
            throw InputError("{}: the included files are too large; split them into modules", file(0));
        xmlCtxtSetMaxAmplification(context_, unsigned(expansion_limit() / source_bytes_));
    }
    std::size_t expansion_limit() const {
        return std::min(kMaxTextBytes, kFreeEntityBytes + kMaxEntityGrowth * source_bytes_);
    }

    const std::string& file(std::uint32_t index) const { return document_.files_[index]; }

    /// Within an entity that has no file of its own, this is where the entity is used.
    Place place() const {
        for (int i = context_->inputNr; i-- > 0;) {
            const xmlParserInput& input = *context_->inputTab[i];
            if (input.filename == nullptr) continue;
            const auto found = std::ranges::find(document_.files_, std::string_view(input.filename));
            if (found != document_.files_.end())
                return {std::uint32_t(found - document_.files_.begin()), std::uint32_t(input.line)};
        }
        return {0, 1};
    }
    std::string here() const { return fmt::format("{}:{}", file(place().file), place().line); }

    /// libxml2 has read to the end of a start tag, which may span lines.
    std::uint32_t lines_in_tag() const {
        const xmlParserInput& input = *context_->input;
        const std::string_view before(chars_of(input.base), std::size_t(input.cur - input.base));
        const std::size_t start = before.rfind('<');
        if (input.filename == nullptr || start == std::string_view::npos) return 0;
        return std::uint32_t(std::ranges::count(before.substr(start), '\n'));
    }

    std::string_view kept(std::string_view text) {
        auto* const copy = static_cast<char*>(document_.memory_.allocate(text.size() + 1, 1));
        copy[text.copy(copy, text.size())] = 0;
        return {copy, text.size()};
    }

    /// libxml2 gives equal names one address, so each is copied once.
    const char* name(const xmlChar* prefix, const xmlChar* local) {
        const char*& known = names_[{prefix, local}];
        if (known == nullptr)
            known = kept(fmt::format("{}{}{}", chars_of(prefix), prefix != nullptr ? ":" : "", chars_of(local))).data();
        return known;
    }

    /// `given` has five pointers for each attribute: its name, prefix and URI, and the two ends of its value.
    void open(const char* tag, const xmlChar** given, std::size_t count) {
        if (std::cmp_greater(open_.size(), kMaxNesting))
            throw InputError("{}: elements are nested more than {} deep", here(), kMaxNesting);
        std::pmr::polymorphic_allocator<> memory(&document_.memory_);
        const std::span attributes(memory.allocate_object<XmlAttribute>(count), count);
        for (XmlAttribute& attribute : attributes) {
            const std::string_view value(chars_of(given[3]), std::size_t(given[4] - given[3]));
            if (has_foreign_bytes_ && value.find("\ufffd") != std::string_view::npos)
                throw InputError("{}: this line is not in the file's stated encoding; save it as UTF-8", here());
            // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): what is kept ends in a NUL
            attribute = {name(given[1], given[0]), kept(value).data()};
            given += 5;
        }
        const auto [in_file, line] = place();
        XmlNode* const parent = open_.empty() ? nullptr : open_.back().node;
        auto* const node =
            memory.new_object<XmlNode>(tag, attributes, "", parent, nullptr, nullptr, in_file, line - lines_in_tag());
        if (parent == nullptr) {
            document_.root_ = node;
        } else {
            XmlNode* const before = std::exchange(open_.back().last_child, node);
            (before != nullptr ? before->next_sibling : parent->first_child) = node;
        }
        open_.push_back({node});
    }

    void close() {
        if (!open_.back().text.empty()) open_.back().node->text = kept(open_.back().text);
        open_.pop_back();
    }

    [[noreturn]] void refuse_as_cut_short() const {
        throw InputError(
            "{}: not well-formed XML: the file ends before its elements are closed; it may have been cut short",
            here());
    }

    /// Returns if parsing may go on.
    void judge(const xmlError& error) {
        if (is_harmless_slip(error)) return;
        const auto text_of = [](const char* text) { return std::string(text != nullptr ? text : ""); };
        const std::string first = text_of(error.str1), second = text_of(error.str2);
        const std::string message(trim(text_of(error.message)));
        const xmlParserInput* const input = context_->input;
        if (input != nullptr && input->cur < input->end && *input->cur == 0)
            throw InputError("{}: there is a NUL byte here, so the file is damaged or is not text", here());
        switch (error.code) {
            case XML_ERR_NO_MEMORY: throw std::bad_alloc();
            case XML_ERR_INVALID_ENCODING: has_foreign_bytes_ = true; return;  // harmless in a comment
            case XML_ERR_DOCUMENT_EMPTY: throw InputError("{}:1: this is not GDML: it holds no XML element", file(0));
            case XML_ERR_DOCUMENT_END:
                return warnings_.add("after the root", [&] {
                    return fmt::format("{}: this follows the end of <{}>, and is ignored; move it inside", here(),
                                       document_.root_->tag);
                });
            case XML_ERR_TAG_NAME_MISMATCH: return judge_end_tag(first, second);
            case XML_ERR_TAG_NOT_FINISHED: refuse_as_cut_short();
            case XML_ERR_UNDECLARED_ENTITY:
            case XML_WAR_UNDECLARED_ENTITY:
                throw InputError("{}: entity '{}' is not declared; add it to the main file's DOCTYPE", here(), first);
            case XML_ERR_ENTITY_LOOP: throw InputError("{}: an entity includes itself; break the cycle", here());
            case XML_ERR_RESOURCE_LIMIT:
                throw InputError(
                    "{}: entities are nested too deeply, or expand past the limit of {} bytes; use loops instead",
                    here(), expansion_limit());
            default: throw InputError("{}: not well-formed XML: {}; mend it here", here(), message);
        }
    }

    /// Geant4 reads a file that opens as <gdml_simple_extension> and closes as </gdml>, or the reverse.
    void judge_end_tag(const std::string& opened, const std::string& closed) {
        if (open_.size() != 1 || !lower_case(closed).starts_with("gdml")) {
            throw InputError("{}: not well-formed XML: </{}> does not close <{}>, which is open here; tags must nest",
                             here(), closed, opened);
        }
        warnings_.add("root end tag", [&] {
            return fmt::format("{}: <{}> is closed by </{}>; give both one name", here(), opened, closed);
        });
    }

    Document& document_;
    Warnings& warnings_;
    xmlParserCtxt* context_ = nullptr;
    std::exception_ptr failure_;
    std::vector<OpenElement> open_;
    std::map<std::pair<const xmlChar*, const xmlChar*>, const char*> names_;
    std::map<std::string, ExternalEntity> entities_;
    std::size_t source_bytes_ = 0;
    bool has_foreign_bytes_ = false;
};

const XmlAttribute* XmlNode::attribute(std::string_view name) const {
    const auto found =
        std::ranges::find(attributes, name, [](XmlAttribute each) { return std::string_view(each.name); });
    return found != attributes.end() ? &*found : nullptr;
}

const XmlNode* XmlNode::child(std::string_view its_tag) const {
    const XmlNode* found = nullptr;
    for (const XmlNode* node = first_child; node != nullptr; node = node->next_sibling) {
        if (node->tag == its_tag) found = node;
    }
    return found;
}

Document::Document(std::string bytes, const std::filesystem::path& file, Warnings& warnings) : files_{file.string()} {
    if (trim(bytes).empty()) throw InputError("{}:1: the file is empty", file.string());
    if (bytes.find('\n') == std::string::npos) std::ranges::replace(bytes, '\r', '\n');  // libxml2 counts only \n
    Parser(*this, warnings).parse(bytes);
}

std::string Document::origin(const XmlNode& node) const { return fmt::format("{}:{}", files_[node.file], node.line); }

}  // namespace lucerna::gdml
