// The two codecs behind json_fields.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/formats/json.hpp"
#include "hgnn/formats/json_fields.hpp"

namespace hgnn::detail {

class JsonWriter final : public FieldCodec {
public:
    Json json;

    [[nodiscard]] bool reads() const override { return false; }
    void plain(Plain& value, std::uint64_t /*most*/) override {
        std::visit([&](const auto& own) { json = own; }, value);
    }
    bool optional(bool has_value) override { return has_value; }
    std::size_t list(std::size_t size) override {
        json = Json::array();
        return size;
    }
    void element(std::size_t /*place*/, const Field& value) override {
        json.push_back(write_field(value));
    }
    void record(const std::vector<Field>& members) override {
        json = Json::object();
        for (const Field& member : members) {
            if (member.saved) {
                json[member.name] = write_field(member);
            }
        }
    }
};

class JsonReader final : public FieldCodec {
public:
    explicit JsonReader(const Json& json) : json_(json) {}

    [[nodiscard]] bool reads() const override { return true; }
    void plain(Plain& value, std::uint64_t most) override {
        if (const bool is_signed = std::holds_alternative<std::int64_t>(value); most > 0) {
            const bool negative = json_.is_number_integer() && !json_.is_number_unsigned() &&
                                  json_.get<std::int64_t>() < 0;
            if (negative ? !is_signed || ~json_.get<std::uint64_t>() > most
                         : !json_.is_number_integer() || json_.get<std::uint64_t>() > most) {
                fail("must be a whole number in its range, got ", json_.dump());
            }
        }
        std::visit([&](auto& own) { json_.get_to(own); }, value);
    }
    bool optional(bool /*has_value*/) override { return !json_.is_null(); }
    std::size_t list(std::size_t /*size*/) override { return json_.size(); }
    /// One value stands for a list of it.
    void element(std::size_t place, const Field& value) override {
        read_field(json_.is_array() ? json_[place] : json_, value);
    }
    void record(const std::vector<Field>& members) override {
        for (const Field& member : members) {
            if (json_.contains(member.name)) {
                read_field(json_.at(member.name), member);
            }
        }
    }

private:
    const Json& json_;
};

HGNN_INLINE Json write_field(const Field& field) {
    JsonWriter writer;
    field.transfer(writer, field.value);
    return std::move(writer.json);
}

HGNN_INLINE void read_field(const Json& json, const Field& field) {
    JsonReader reader(json);
    field.transfer(reader, field.value);
}

}  // namespace hgnn::detail
