//! Preloaded on Linux, this rounds workerd's time of day down to 200 ms. The clock then stands still
//! through most handlers, as it does on Cloudflare. Other programs keep the true time.

use std::ffi::{CStr, c_char, c_int, c_long, c_void};
use std::sync::LazyLock;

const CLOCK_REALTIME: c_int = 0;
const RTLD_NEXT: *mut c_void = -1isize as *mut c_void;
const STEP_NANOS: c_long = 200_000_000;

#[repr(C)]
pub struct Timespec {
    seconds: c_long,
    nanos: c_long,
}

type ClockGettime = unsafe extern "C" fn(c_int, &mut Timespec) -> c_int;

unsafe extern "C" {
    static program_invocation_short_name: *const c_char;
    fn dlsym(library: *mut c_void, name: *const c_char) -> ClockGettime;
}

static TRUE_CLOCK: LazyLock<ClockGettime> =
    LazyLock::new(|| unsafe { dlsym(RTLD_NEXT, c"clock_gettime".as_ptr()) });

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clock_gettime(clock: c_int, time: &mut Timespec) -> c_int {
    let status = unsafe { TRUE_CLOCK(clock, time) };
    let program = unsafe { CStr::from_ptr(program_invocation_short_name) };
    if clock == CLOCK_REALTIME && program == c"workerd" {
        time.nanos -= time.nanos % STEP_NANOS;
    }
    status
}
