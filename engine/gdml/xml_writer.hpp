#pragma once

#include <libxml/xmlwriter.h>

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>

namespace lucerna::gdml {

/// An indented XML document in memory, in UTF-8.
class XmlWriter {
public:
    using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

    XmlWriter() {
        if (!buffer_ || !writer_) throw std::bad_alloc();
        xmlTextWriterSetIndent(writer_.get(), 1);
        check(xmlTextWriterSetIndentString(writer_.get(), letters("  ")));
        check(xmlTextWriterStartDocument(writer_.get(), nullptr, "UTF-8", nullptr));
    }

    void comment(const std::string& text) { check(xmlTextWriterWriteComment(writer_.get(), letters(text.c_str()))); }
    void open(const char* tag, Attributes attributes = {}) {
        check(xmlTextWriterStartElement(writer_.get(), letters(tag)));
        for (const auto& [name, value] : attributes) attribute(name, value);
    }
    void attribute(const char* name, const std::string& value) {
        check(xmlTextWriterWriteAttribute(writer_.get(), letters(name), letters(value.c_str())));
    }
    void text(const std::string& text) { check(xmlTextWriterWriteString(writer_.get(), letters(text.c_str()))); }
    void close() { check(xmlTextWriterEndElement(writer_.get())); }
    void leaf(const char* tag, Attributes attributes) {
        open(tag, attributes);
        close();
    }

    std::string finish() {
        check(xmlTextWriterEndDocument(writer_.get()));
        return reinterpret_cast<const char*>(xmlBufferContent(buffer_.get()));
    }

private:
    static const xmlChar* letters(const char* text) { return reinterpret_cast<const xmlChar*>(text); }
    static void check(int status) {
        if (status < 0) throw std::bad_alloc();
    }

    std::unique_ptr<xmlBuffer, decltype(&xmlBufferFree)> buffer_{xmlBufferCreate(), xmlBufferFree};
    std::unique_ptr<xmlTextWriter, decltype(&xmlFreeTextWriter)> writer_{xmlNewTextWriterMemory(buffer_.get(), 0),
                                                                         xmlFreeTextWriter};
};

}  // namespace lucerna::gdml
