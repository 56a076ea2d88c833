// Where events can go besides standard output. Both throw Error for what can never work.
#pragma once

#include "apps/tasks/watch/outbox.h"

namespace sbcformer::tasks {

// Runs the program for each event, one at a time, with the event on its standard input.
std::unique_ptr<Receiver> program_receiver(const std::string& program);

// Publishes under sbcformer/NAME, and announces itself to Home Assistant.
std::unique_ptr<Receiver> mqtt_receiver(const std::string& broker, const std::string& name);

}  // namespace sbcformer::tasks
