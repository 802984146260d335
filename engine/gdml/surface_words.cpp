#include "gdml/surface_words.hpp"

namespace lucerna {
namespace {

std::vector<std::string> list_finishes() {
    std::vector<std::string> names{"polished", "polishedfrontpainted", "polishedbackpainted",
                                   "ground",   "groundfrontpainted",   "groundbackpainted"};
    for (const std::string treatment : {"polished", "etched", "ground"}) {
        for (const char* wrap :
             {"lumirrorair", "lumirrorglue", "air", "teflonair", "tioair", "tyvekair", "vm2000air", "vm2000glue"}) {
            names.push_back(treatment + wrap);
        }
    }
    for (const std::string treatment : {"Rough", "Polished"}) {
        for (const char* wrap : {"_LUT", "Teflon_LUT", "ESR_LUT", "ESRGrease_LUT"}) names.push_back(treatment + wrap);
    }
    names.emplace_back("Detector_LUT");
    return names;
}

}  // namespace

const std::vector<std::string>& surface_model_words() {
    static const std::vector<std::string> words{"glisur", "unified", "LUT", "DAVIS", "dichroic"};
    return words;
}

const std::vector<std::string>& surface_type_words() {
    static const std::vector<std::string> words{"dielectric_metal",
                                                "dielectric_dielectric",
                                                "dielectric_LUT",
                                                "dielectric_LUTDAVIS",
                                                "dielectric_dichroic",
                                                "firsov",
                                                "x_ray",
                                                "coated"};
    return words;
}

const std::vector<std::string>& surface_finish_words() {
    static const std::vector<std::string> words = list_finishes();
    return words;
}

void set_finish(OpticalSurface& surface, std::size_t number) {
    const bool measured = number >= kFirstLutFinish;
    surface.finish = measured ? OpticalSurface::Finish::look_up_table : OpticalSurface::Finish(number);
    surface.measured_finish = measured ? std::uint32_t(number) : 0;
}

const std::string& finish_word(const OpticalSurface& surface) {
    return surface_finish_words()[surface.measured_finish != 0 ? surface.measured_finish : std::size_t(surface.finish)];
}

}  // namespace lucerna
