#include "mpi/Message.h"

#include "tune/Inputs.h"

namespace weft::runtime {
namespace {

/// Then come the numbers, the knobs and the text. All ranks are taken to have one byte order.
struct Envelope {
  std::uint64_t topic;
  Message::Kind kind;
  std::uint32_t numberCount, knobCount, version;
};

}  // namespace

std::string Message::encoded() const {
  const Envelope envelope{topic, kind, static_cast<std::uint32_t>(numbers.size()),
                          static_cast<std::uint32_t>(configuration.knobs.size()),
                          static_cast<std::uint32_t>(configuration.version)};
  std::string bytes(reinterpret_cast<const char*>(&envelope), sizeof envelope);
  for (const std::vector<double>* list : {&numbers, &configuration.knobs})
    for (const double& value : *list) bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  return bytes + text;
}

std::optional<Message> Message::decoded(std::string_view bytes, int from) {
  Envelope envelope{};
  if (bytes.size() < sizeof envelope) return std::nullopt;
  const auto take = [&](auto& value) {
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    bytes.remove_prefix(sizeof value);
  };
  take(envelope);
  if (bytes.size() / sizeof(double) < size_t{envelope.numberCount} + envelope.knobCount) return std::nullopt;
  Message message{envelope.kind,
                  envelope.topic,
                  std::vector<double>(envelope.numberCount),
                  {static_cast<int>(envelope.version), Setting(envelope.knobCount)}};
  for (std::vector<double>* list : {&message.numbers, &message.configuration.knobs})
    for (double& value : *list) take(value);
  message.text = bytes;
  message.from = from;
  return message;
}

bool Message::fits(const Description& description, size_t numberCount) const {
  return numbers.size() == numberCount && configuration.version >= 0 &&
         configuration.version < std::ssize(description.versions) &&
         configuration.knobs.size() == description.knobs.size();
}

std::uint64_t topicOf(const Description& description) {
  const std::string facts = description.name + '\0' + description.identity;
  const weft_input whole = weft_array(facts.data(), std::ssize(facts), 1);
  return hashOf({&whole, 1}) | 1;
}

}  // namespace weft::runtime
