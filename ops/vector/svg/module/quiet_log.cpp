#include "ops/vector/svg/module/quiet_log.hpp"

#include <glib.h>

#include <mutex>

namespace kiln::svg {
namespace {

thread_local bool is_quiet = false;

GLogWriterOutput write_unless_quiet(GLogLevelFlags level, const GLogField* fields, gsize count, gpointer data) {
  return is_quiet ? G_LOG_WRITER_HANDLED : g_log_writer_default(level, fields, count, data);
}

}  // namespace

QuietLog::QuietLog() {
  // A process has one writer, and setting a second is fatal. So the log is left to a program that uses GLib itself,
  // which GLib then knows by name.
  static std::once_flag installed;
  std::call_once(installed, [] {
    if (g_get_prgname() == nullptr) g_log_set_writer_func(write_unless_quiet, nullptr, nullptr);
  });
  is_quiet = true;
}

QuietLog::~QuietLog() { is_quiet = false; }

}  // namespace kiln::svg
