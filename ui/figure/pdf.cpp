// A drawing as PDF 1.4: one page of boxes, lines and text, in the Latin-1 part of one TrueType font.
#include <fmt/format.h>

#include "io/assets.hpp"
#include "ui/figure/drawing.hpp"

namespace lucerna::ui {
namespace {

std::string pdf_colour(std::uint32_t colour) {
    return fmt::format("{:.3f} {:.3f} {:.3f}", (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                       (colour & 255) / 255.0);
}

std::string pdf_text(const std::string& text) {
    std::string hex = "<";
    for (const int letter : letters_of(text))
        hex += fmt::format("{:02x}", letter < 256 ? letter : letter == U'−' ? '-' : '?');
    return hex + ">";
}

std::string page_contents(const Drawing& drawing) {
    // PDF counts upwards from the foot of the page.
    std::string page = fmt::format("1 0 0 -1 0 {0} cm 1 J {1} rg 0 0 {2} {0} re f\n", drawing.height,
                                   pdf_colour(drawing.paper), drawing.width);
    for (const auto& [low, high, colour] : drawing.boxes)
        page += fmt::format("{} rg {:.2f} {:.2f} {:.2f} {:.2f} re f\n", pdf_colour(colour), low.x, low.y,
                            high.x - low.x, high.y - low.y);
    for (const auto& [from, to, width, colour] : drawing.strokes)
        page += fmt::format("{} RG {:.2f} w {:.2f} {:.2f} m {:.2f} {:.2f} l S\n", pdf_colour(colour), width, from.x,
                            from.y, to.x, to.y);
    page += pdf_colour(drawing.ink) + " rg\n";
    for (const auto& [text, at, size, anchor, upward] : drawing.labels) {
        page += fmt::format("BT /F {:.2f} Tf {} {:.2f} {:.2f} Tm {:.2f} 0 Td {} Tj ET\n", size,
                            upward ? "0 -1 -1 0" : "1 0 0 -1", at.x, at.y, -anchor * Drawing::width_of(text, size),
                            pdf_text(text));
    }
    return page;
}

/// Of the letters 32 to 255, in thousandths of an em.
std::string letter_widths() {
    std::string widths;
    for (int letter = 32; letter < 256; ++letter) {
        const std::string utf8 = letter < 128 ? std::string{char(letter)}
                                              : std::string{char(0xc0 | letter >> 6), char(0x80 | (letter & 63))};
        widths += fmt::format("{:.0f} ", Drawing::width_of(utf8, 1000));
    }
    return widths;
}

std::string pdf_stream(std::string_view bytes) {
    return fmt::format("<< /Length {0} /Length1 {0} >>\nstream\n{1}\nendstream", bytes.size(), bytes);
}

}  // namespace

std::string to_pdf(const Drawing& drawing) {
    const std::string objects[] = {"<< /Type /Catalog /Pages 2 0 R >>",
                                   "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
                                   fmt::format("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {} {}] /Contents 4 0 R "
                                               "/Resources << /Font << /F 5 0 R >> >> >>",
                                               drawing.width, drawing.height),
                                   pdf_stream(page_contents(drawing)),
                                   fmt::format("<< /Type /Font /Subtype /TrueType /BaseFont /Ubuntu /Encoding "
                                               "/WinAnsiEncoding /FirstChar 32 /LastChar 255 "
                                               "/Widths [{}] /FontDescriptor 6 0 R >>",
                                               letter_widths()),
                                   std::string("<< /Type /FontDescriptor /FontName /Ubuntu /Flags 32 /FontBBox [-170 "
                                               "-190 1200 970] /ItalicAngle 0 /Ascent 932 "
                                               "/Descent -189 /CapHeight 693 /StemV 90 /FontFile2 7 0 R >>"),
                                   pdf_stream(asset("font.ttf"))};
    std::string pdf = "%PDF-1.4\n", index = "0000000000 65535 f \n";
    for (int number = 1; const std::string& object : objects) {
        index += fmt::format("{:010} 00000 n \n", pdf.size());
        pdf += fmt::format("{} 0 obj\n{}\nendobj\n", number++, object);
    }
    return pdf + fmt::format("xref\n0 {0}\n{1}trailer\n<< /Size {0} /Root 1 0 R >>\nstartxref\n{2}\n%%EOF\n",
                             std::size(objects) + 1, index, pdf.size());
}

}  // namespace lucerna::ui
