#include "jit/Request.h"

#include <cstdint>
#include <cstring>

namespace weft::jit {
namespace {

void appendField(std::string& bytes, std::string_view field) {
  const std::uint64_t size = field.size();
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(field);
}

std::optional<std::vector<std::string>> splitFields(std::string_view bytes) {
  std::vector<std::string> fields;
  for (std::uint64_t size = 0; !bytes.empty(); bytes.remove_prefix(sizeof size + size)) {
    if (bytes.size() < sizeof size) return std::nullopt;
    std::memcpy(&size, bytes.data(), sizeof size);
    if (size > bytes.size() - sizeof size) return std::nullopt;
    fields.emplace_back(bytes.substr(sizeof size, size));
  }
  return fields;
}

}  // namespace

std::string Request::encode() const {
  std::string valueList, optionList, bytes;
  for (const std::string& value : values) appendField(valueList, value);
  for (const auto& [name, value] : options) {
    appendField(optionList, name);
    appendField(optionList, value);
  }
  appendField(bytes, std::to_string(codeFormat));
  for (const std::string* field :
       std::initializer_list<const std::string*>{&bitcode, &valueList, &optionList, &key, &dumpStem})
    appendField(bytes, *field);
  return bytes;
}

std::optional<Request> Request::decode(std::string_view bytes) {
  auto fields = splitFields(bytes);
  if (!fields || fields->size() != 6 || fields->front() != std::to_string(codeFormat)) return std::nullopt;
  auto values = splitFields((*fields)[2]);
  auto options = splitFields((*fields)[3]);
  if (!values || !options) return std::nullopt;
  Request request{.bitcode = (*fields)[1], .values = *values, .key = (*fields)[4], .dumpStem = (*fields)[5]};
  for (size_t at = 0; at + 1 < options->size(); at += 2) request.options[(*options)[at]] = (*options)[at + 1];
  return request;
}

}  // namespace weft::jit
