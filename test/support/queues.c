#include "queues.h"

cl_command_queue make_queue(cl_command_queue_properties properties) {
  cl_command_queue_properties offered = 0;
  assert_int_equal(clGetDeviceInfo(here.id, CL_DEVICE_QUEUE_PROPERTIES, sizeof offered, &offered, NULL), CL_SUCCESS);
  if (properties & ~offered) {
    print_message("The device has no such queue.\n");
    skip();
  }
  cl_command_queue queue = clCreateCommandQueue(here.context, here.id, properties, NULL);
  assert_non_null(queue);
  return queue;
}

cl_int status_of(cl_event event) {
  cl_int status;
  assert_int_equal(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL), CL_SUCCESS);
  return status;
}

void open_gate(cl_event gate) {
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
}
