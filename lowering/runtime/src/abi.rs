//! The functions that generated code calls. Listings that name them are kept by users, so a
//! signature never changes: a new need gets a new function.
//!
//! All but those for files are declared `extern_weak`, so that a program without files also runs
//! where there is no library, as under plain `lli`. Each says what the code does then.
//!
//! A text is a C string, and may be null where it is optional. A shape is `rank` doubles, as in Toy,
//! and may be null for rank 0. A `place` is `FILE:LINE:COLUMN`, and is optional. Any failure prints an
//! error, keeps what was printed before, and exits with status 1.

use std::borrow::Cow;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::path::Path;
use std::slice;

use toy_formats::Float;
use toy_source::wording::{grouped, io_reason, spell_number};

use crate::exit::{fail, fail_at};
use crate::{arguments, load, output, pool, print, program};

/// The values of [`toyrt_load`]'s `element`, by position.
pub const ELEMENTS: [Float; 4] = [Float::F64, Float::F32, Float::F16, Float::BF16];

/// The name and the address of each function here, for a JIT.
pub fn symbols() -> Vec<(&'static str, usize)> {
    macro_rules! table {
        ($($function:ident)*) => { vec![$((stringify!($function), $function as *const () as usize)),*] };
    }
    table! {
        toyrt_start toyrt_finish toyrt_parallel toyrt_threads toyrt_print toyrt_advise_huge_pages
        toyrt_load toyrt_load_layers toyrt_release toyrt_save
        toyrt_fail_index toyrt_fail_whole toyrt_fail_memory
    }
}

/// The first thing that `main` does. It is skipped without the library.
///
/// `parameters` names those of `main` that are files, with spaces between; it is optional. The
/// command line may bind them anew. `saves` is not 0 if the program has a `save`, and so must run to
/// its end even when nobody reads its output any more.
///
/// # Safety
/// `argc` and `argv` are those of C's `main`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_start(
    argc: c_int,
    argv: *const *const c_char,
    parameters: *const c_char,
    saves: c_int,
) {
    // SAFETY: the caller's promise.
    let (words, parameters) = unsafe {
        let words = array(argv, argc.into()).iter().skip(1).map(|&word| path(word).as_os_str());
        (words, text(parameters).unwrap_or_default())
    };
    arguments::bind(words, &parameters);
    program::start(saves != 0);
}

/// The last thing that `main` does: flushes the output, and gives the exit status. Without the
/// library that is 0.
#[unsafe(no_mangle)]
pub extern "C" fn toyrt_finish() -> c_int {
    program::finish();
    0
}

/// Calls `task(context, index)` for each index below `count`, on all the threads, and waits for them.
/// Without the library, and inside a task, it is a plain loop.
///
/// # Safety
/// The calls must be safe to make at the same time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_parallel(
    task: unsafe extern "C" fn(*mut c_void, i64),
    context: *mut c_void,
    count: i64,
) {
    let context = context.expose_provenance();
    // SAFETY: the caller's promise.
    pool::run(count.max(0) as usize, &|index| unsafe { task(context as _, index as i64) });
}

/// How many threads [`toyrt_parallel`] can use. Without the library that is 1.
#[unsafe(no_mangle)]
pub extern "C" fn toyrt_threads() -> i64 {
    pool::threads() as i64
}

/// Asks for large pages for a new buffer, where the system has them. It is skipped without the
/// library.
#[unsafe(no_mangle)]
pub extern "C" fn toyrt_advise_huge_pages(start: *mut c_void, bytes: u64) {
    crate::advise_huge_pages(start.cast(), bytes as usize);
}

/// `toy.print`, with the bytes and on the stream of the `printf` loop, which is what runs without
/// the library.
///
/// # Safety
/// `data` holds a tensor of that shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_print(data: *const f64, rank: i64, shape: *const f64) {
    // SAFETY: the caller's promise.
    let (numbers, shape) = unsafe { tensor(data, rank, shape) };
    print::print(numbers, &shape);
}

/// `toy.load`. Gives the tensor in C order, read-only, and aligned if it is of f64. It keeps its
/// value whatever happens to the file.
///
/// `name` is that of a tensor in an archive, and is optional. So is `parameter`: if the command line
/// has bound it, that file is read in place of `file`. `element` is 0 for f64, 1 for f32, 2 for f16
/// and 3 for bf16. A file of another shape is refused, as is one whose type `element` cannot hold.
///
/// # Safety
/// The texts and the shape are as the module says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_load(
    file: *const c_char,
    name: *const c_char,
    parameter: *const c_char,
    rank: i64,
    shape: *const f64,
    element: c_int,
) -> *const c_void {
    // SAFETY: the caller's promise.
    unsafe { load_with(load::load, [file, name, parameter], rank, shape, element) }
}

/// As [`toyrt_load`], but gives a table with the address of each part along the first dimension.
///
/// # Safety
/// The texts and the shape are as the module says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_load_layers(
    file: *const c_char,
    name: *const c_char,
    parameter: *const c_char,
    rank: i64,
    shape: *const f64,
    element: c_int,
) -> *const c_void {
    // SAFETY: the caller's promise.
    unsafe { load_with(load::load_layers, [file, name, parameter], rank, shape, element) }
}

unsafe fn load_with(
    load: impl Fn(&Path, Option<&str>, &[u64], Float) -> Result<*const u8, toy_formats::Error>,
    [file, name, parameter]: [*const c_char; 3],
    rank: i64,
    shape: *const f64,
    element: c_int,
) -> *const c_void {
    let (file, name, parameter, shape) =
        unsafe { (path(file), text(name), text(parameter), extents(rank, shape)) };
    let file = parameter.and_then(|parameter| arguments::file(&parameter)).unwrap_or(file);
    let Some(&float) = ELEMENTS.get(element as usize) else {
        fail(format_args!("there is no element type {element}"))
    };
    let loaded = load(file, name.as_deref(), &shape, float);
    loaded
        .unwrap_or_else(|error| fail(format_args!("cannot load `{}`: {error}", file.display())))
        .cast()
}

/// Gives up what either kind of load gave.
///
/// # Safety
/// The tensor is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_release(data: *const c_void) {
    load::release(data.cast());
}

/// `toy.save`.
///
/// # Safety
/// `data` holds a tensor of that shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_save(
    file: *const c_char,
    data: *const f64,
    rank: i64,
    shape: *const f64,
) {
    // SAFETY: the caller's promise.
    let (file, (numbers, shape)) = unsafe { (path(file), tensor(data, rank, shape)) };
    if let Err(error) = output::save(file, &shape, numbers) {
        fail(format_args!("cannot save `{}`: {}", file.display(), io_reason(&error)));
    }
}

/// `index` is not whole, or is not from `-extent` to `extent - 1`.
///
/// This and the two below never return, and any thread may call them. Without the library the code
/// exits with status 1.
///
/// # Safety
/// The text is as the module says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_fail_index(place: *const c_char, index: f64, extent: i64) -> ! {
    // SAFETY: the caller's promise.
    let place = unsafe { text(place) };
    let (fault, index) = (fault(index), spell_number(index));
    fail_at(place.as_deref(), format_args!("the index {index} is {fault} for the extent {extent}"))
}

/// `number` is not whole, or is out of range. `what` is a phrase such as "the seed of `random`".
///
/// # Safety
/// The texts are as the module says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_fail_whole(
    place: *const c_char,
    what: *const c_char,
    number: f64,
) -> ! {
    // SAFETY: the caller's promise.
    let (place, what) = unsafe { (text(place), text(what).unwrap_or_default()) };
    let (fault, number) = (fault(number), spell_number(number));
    fail_at(place.as_deref(), format_args!("{what} is {number}, which is {fault}"))
}

/// The system has refused `bytes` of memory.
///
/// # Safety
/// The text is as the module says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toyrt_fail_memory(place: *const c_char, bytes: u64) -> ! {
    // SAFETY: the caller's promise.
    let place = unsafe { text(place) };
    let bytes = grouped(bytes);
    fail_at(
        place.as_deref(),
        format_args!("out of memory: the program's tensors need {bytes} bytes"),
    )
}

fn fault(number: f64) -> &'static str {
    if number.fract() == 0.0 { "out of range" } else { "not whole" }
}

unsafe fn array<'a, T>(start: *const T, length: i64) -> &'a [T] {
    if length < 1 { &[] } else { unsafe { slice::from_raw_parts(start, length as usize) } }
}

unsafe fn extents(rank: i64, shape: *const f64) -> Vec<u64> {
    unsafe { array(shape, rank) }.iter().map(|&extent| extent as u64).collect()
}

unsafe fn tensor<'a>(data: *const f64, rank: i64, shape: *const f64) -> (&'a [f64], Vec<u64>) {
    let shape = unsafe { extents(rank, shape) };
    (unsafe { array(data, shape.iter().product::<u64>() as i64) }, shape)
}

unsafe fn text<'a>(start: *const c_char) -> Option<Cow<'a, str>> {
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy())
}

unsafe fn path<'a>(start: *const c_char) -> &'a Path {
    // Any bytes will do on Unix, which is where code is generated.
    Path::new(unsafe { OsStr::from_encoded_bytes_unchecked(CStr::from_ptr(start).to_bytes()) })
}
