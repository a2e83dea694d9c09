//! Tensors from files on disk. The compiler asks for their shapes here too, so it and the running
//! program cannot disagree about a file.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::{Arc, Mutex};

use toy_formats::{
    Bytes, Error, Float, Format, Storage, Tensor, TensorFile, npy, read_in_parallel,
};
use toy_source::wording::spell_shape;

use crate::input::{Input, Version};
use crate::os::files;
use crate::pool;
use crate::speedups::{self, Pages};
use crate::words::Words;

/// Each mapping takes a whole page, and one of the 65,530 that Linux allows a process.
const MIN_MAPPED_BYTES: usize = 256 << 10;
/// A model's hundreds of tensors come from a few archives, whose tables are then read once.
const MAX_OPEN_ARCHIVES: usize = 4;

type Memory = Box<dyn Deref<Target = [u8]> + Send>;
type Opened = (Arc<Input>, Arc<TensorFile>);

/// What the program holds, by address.
static LOADED: Mutex<BTreeMap<usize, Memory>> = Mutex::new(BTreeMap::new());

/// Finds a tensor for `action`, and makes sure that all which that has read was of one version of
/// the file.
pub fn with_tensor<T>(
    path: &Path,
    name: Option<&str>,
    action: impl FnOnce(&Tensor) -> Result<T, Error>,
) -> Result<T, Error> {
    with_input(path, name, |_, tensor| action(&tensor))
}

/// Whether the file begins as one of the formats does, even if it is damaged further on.
pub fn holds_tensors(path: &Path) -> bool {
    // Opening a named pipe, even without waiting, would be seen at its other end.
    path.is_file() && Input::open(path).is_ok_and(|input| Format::of(&input).is_ok())
}

/// The tensor lasts until it is [released](release).
pub fn load(
    path: &Path,
    name: Option<&str>,
    shape: &[u64],
    float: Float,
) -> Result<*const u8, Error> {
    let memory = with_input(path, name, |input, tensor| {
        check_shape(&tensor, name, shape)?;
        numbers(input, &tensor, float)
    });
    memory.map(keep)
}

/// As [`load`], but gives the address of each part along the first dimension. The layers of a stack
/// can then stay where they lie in the file.
pub fn load_layers(
    path: &Path,
    name: Option<&str>,
    shape: &[u64],
    float: Float,
) -> Result<*const u8, Error> {
    let parts = with_input(path, name, |input, tensor| {
        check_shape(&tensor, name, shape)?;
        tensor
            .into_parts()
            .iter()
            .map(|part| numbers(input, part, float))
            .collect::<Result<Vec<_>, _>>()
    })?;
    let stride = shape.iter().skip(1).product::<u64>() as usize * float.size();
    let addresses = parts
        .iter()
        .flat_map(|part| part.chunks(stride))
        .map(|layer| layer.as_ptr().expose_provenance());
    Ok(keep(Box::new(Layers { table: addresses.collect(), _parts: parts })))
}

fn check_shape(tensor: &Tensor, name: Option<&str>, shape: &[u64]) -> Result<(), Error> {
    (tensor.shape == shape).ok_or_else(|| {
        let what = name.map_or("its shape".to_owned(), |name| format!("the shape of `{name}`"));
        let (found, wanted) = (npy::tuple(&tensor.shape), spell_shape(shape));
        Error::new(format!("{what} is {found}, but the program was compiled for {wanted}"))
    })
}

fn numbers(input: &Input, tensor: &Tensor, float: Float) -> Result<Memory, Error> {
    let length = tensor.shape.iter().product::<u64>() as usize * float.size();
    match tensor.native_offset(float) {
        // Generated code reads the narrow types from any address.
        Some(offset) if float != Float::F64 || offset.is_multiple_of(float.size() as u64) => {
            Ok(snapshot(input, offset, length)?)
        }
        _ => filled(length, |target| tensor.read(float, target, &pool::run)),
    }
}

fn keep(memory: Memory) -> *const u8 {
    let address = memory.as_ptr();
    LOADED.lock().expect("nothing panics with the lock").insert(address.addr(), memory);
    address
}

pub fn release(address: *const u8) {
    LOADED.lock().expect("nothing panics with the lock").remove(&address.addr());
}

fn with_input<T>(
    path: &Path,
    name: Option<&str>,
    action: impl FnOnce(&Input, Tensor) -> Result<T, Error>,
) -> Result<T, Error> {
    let (input, file) = open(path)?;
    let result = file.tensor(name).and_then(|tensor| action(&input, tensor));
    if input.has_changed() {
        Err(Error::new("it was rewritten while it was being read"))
    } else {
        result
    }
}

fn open(path: &Path) -> Result<Opened, Error> {
    static ARCHIVES: Mutex<VecDeque<Opened>> = Mutex::new(VecDeque::new());
    let mut archives = ARCHIVES.lock().expect("nothing panics with the lock");
    let is_current =
        |(input, _): &&Opened| input.path == path && Version::at(path).ok() == Some(input.version);
    if let Some(opened) = archives.iter().find(is_current) {
        return Ok(opened.clone());
    }
    let input = Arc::new(Input::open(path)?);
    let opened = (input.clone(), Arc::new(TensorFile::open(input)?));
    if opened.1.is_archive() {
        archives.push_front(opened.clone());
        archives.truncate(MAX_OPEN_ARCHIVES);
    }
    Ok(opened)
}

impl Storage for Input {
    fn size(&self) -> u64 {
        self.version.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        files::read_at(&self.file, offset, buffer)
    }

    fn bytes(&self, offset: u64, length: usize) -> io::Result<Bytes<'_>> {
        Ok(snapshot(self, offset, length)?)
    }
}

/// Bytes of the file that will not change: mapped where that is safe, and otherwise read.
fn snapshot(input: &Input, offset: u64, length: usize) -> io::Result<Memory> {
    if offset.saturating_add(length as u64) > input.version.size {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    if length >= MIN_MAPPED_BYTES
        && let Some(mapping) = speedups::map(input, offset, length)
    {
        return Ok(Box::new(mapping));
    }
    filled(length, |target| read_in_parallel(input, offset, target, &pool::run))
}

fn filled<E: From<io::Error>>(
    length: usize,
    fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
) -> Result<Memory, E> {
    let mut memory: Box<dyn DerefMut<Target = [u8]> + Send> = match length {
        ..MIN_MAPPED_BYTES => Box::new(Words::zeroed(length)?),
        _ => Box::new(Pages::zeroed(length)?),
    };
    fill(&mut memory)?;
    Ok(memory)
}

/// A table of addresses, and the memory that they point into.
struct Layers {
    table: Vec<usize>,
    _parts: Vec<Memory>,
}

impl Deref for Layers {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.table)
    }
}
