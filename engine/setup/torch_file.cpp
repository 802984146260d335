#include "setup/torch_file.hpp"

// eic-opticks' JSON configuration, of which the "torch" object is a source.
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "core/words.hpp"
#include "source/event_input.hpp"

namespace lucerna {
namespace {

using Json = nlohmann::json;

class TorchObject {
public:
    TorchObject(const std::filesystem::path& file, const Json& object) : file_(file), object_(object) {
        const std::vector<std::string> keys{"gentype", "trackid",  "matline", "numphoton",  "pos",    "time",
                                            "mom",     "weight",   "pol",     "wavelength", "zenith", "azimuth",
                                            "radius",  "distance", "mode",    "type"};
        for (const auto& [key, value] : object.items()) {
            if (std::ranges::count(keys, key) == 0) fail(key, "is not a key; " + suggest(key, keys));
        }
    }

    [[noreturn]] void fail(std::string_view key, std::string_view problem) const {
        throw InputError("{}: torch.{} {}", file_.native(), key, problem);
    }

    bool has(const char* key) const { return object_.contains(key); }

    double number(const char* key) const { return checked(key, at(key)); }

    std::string word(const char* key) const {
        if (!at(key).is_string()) fail(key, "must be a word in quotes");
        return lower_case(at(key).get<std::string>());
    }

    template <class Vector>
    Vector vector(const char* key) const {
        std::array<float, sizeof(Vector) / sizeof(float)> values{};
        if (!at(key).is_array() || at(key).size() != values.size())
            fail(key, fmt::format("must be a list of {} numbers", values.size()));
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = float(checked(key, at(key)[i]));
        return std::bit_cast<Vector>(values);
    }

private:
    const Json& at(const char* key) const {
        if (!has(key)) fail(key, "is missing; add it");
        return object_[key];
    }

    double checked(const char* key, const Json& value) const {
        if (!value.is_number() || !std::isfinite(value.get<float>()))
            fail(key, fmt::format("holds {}, which is not a number", value.dump()));
        return value.get<double>();
    }

    const std::filesystem::path& file_;
    const Json& object_;
};

}  // namespace

LightSource read_torch(const std::filesystem::path& file) {
    const auto limit_depth = [&file](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
        constexpr int kDeepestJson = 100;
        if (depth > kDeepestJson)
            throw InputError("{}: it is nested more than {} deep, which no torch is", file.native(), kDeepestJson);
        return true;
    };
    Json document;
    try {
        document = Json::parse(read_text_file(file), limit_depth, true, true);
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw InputError("{}: this is not valid JSON: {}", file.native(), what.substr(what.find(' ') + 1));
    }
    if (!document.contains("torch") || !document["torch"].is_object()) {
        throw InputError(R"({}: it has no "torch" object; write {{"torch": {{"type": "disc", ...}}}})", file.native());
    }
    const TorchObject json(file, document["torch"]);
    if (json.has("gentype") && json.word("gentype") != "torch") json.fail("gentype", "must be \"TORCH\"");

    LightSource source{.kind = LightSource::Kind::torch};
    const double count = json.number("numphoton");
    if (count < 0 || count != std::floor(count) || count > double(kMaxPhotons))
        json.fail("numphoton", "must be a whole number, from 0 to 1e12");
    source.count = std::uint64_t(count);

    Torch& torch = source.torch;
    const auto* const shape = std::ranges::find(kTorchShapeNames, json.word("type"));
    if (shape == kTorchShapeNames.end())
        json.fail("type", fmt::format("must be one of {}", fmt::join(kTorchShapeNames, ", ")));
    torch.shape = TorchShape(shape - kTorchShapeNames.begin() + 1);
    torch.centre = json.vector<Vec3>("pos");
    const DVec3 direction = to_double(json.vector<Vec3>("mom"));
    if (max_abs(direction) == 0) json.fail("mom", "is zero; give a direction");
    torch.direction = to_float(normalize(direction));
    torch.time = float(json.number("time"));
    torch.wavelength = float(json.number("wavelength"));
    torch.zenith = json.vector<Vec2>("zenith");
    torch.azimuth = json.vector<Vec2>("azimuth");
    torch.radius = float(json.number("radius"));
    torch.distance = float(json.number("distance"));
    if (json.has("pol")) torch.polarisation = json.vector<Vec3>("pol");
    if (json.has("weight")) torch.weight = float(json.number("weight"));
    if (json.has("mode")) torch.mode = std::uint32_t(clamp(json.number("mode"), 0.0, 4294967295.0));
    return source;
}

}  // namespace lucerna
