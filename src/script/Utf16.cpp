#include "script/Utf16.h"

#include <glib.h>

namespace weft::script {
namespace {

constexpr char16_t highSurrogates = 0xD800;
constexpr char16_t lowSurrogates = 0xDC00;
constexpr gunichar firstPaired = 0x10000;

bool isSurrogate(char16_t unit, char16_t half) { return (unit & 0xFC00) == half; }

}  // namespace

std::u16string toUtf16(std::string_view bytes) {
  std::u16string text;
  text.reserve(bytes.size());
  for (size_t at = 0; at < bytes.size();) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    if (byte < 0x80) {
      text += byte;
      ++at;
      continue;
    }
    const gunichar character = g_utf8_get_char_validated(&bytes[at], static_cast<gssize>(bytes.size() - at));
    if (!g_unichar_validate(character)) {
      text += static_cast<char16_t>(lowSurrogates + byte);
      ++at;
      continue;
    }
    if (character >= firstPaired)
      text += static_cast<char16_t>(highSurrogates + ((character - firstPaired) >> 10));
    text += static_cast<char16_t>(character >= firstPaired ? lowSurrogates + (character & 0x3FF) : character);
    at += g_unichar_to_utf8(character, nullptr);
  }
  return text;
}

std::string toBytes(std::u16string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    gunichar character = text[at];
    if (character < 0x80 || (character >= lowSurrogates + 0x80 && character <= lowSurrogates + 0xFF)) {
      bytes += static_cast<char>(character & 0xFF);
      continue;
    }
    if (isSurrogate(text[at], highSurrogates) && at + 1 < text.size() &&
        isSurrogate(text[at + 1], lowSurrogates))
      character = firstPaired + ((character - highSurrogates) << 10) + (text[++at] - lowSurrogates);
    char encoded[6];
    bytes.append(encoded, g_unichar_to_utf8(character, encoded));
  }
  return bytes;
}

}  // namespace weft::script
