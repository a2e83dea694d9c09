//! A file of any of the three formats, which its first bytes tell apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use toy_source::limits;
use toy_source::wording::spell_shape;

use crate::convert::Layout;
use crate::error::{Error, Result, quoted};
use crate::names::{Selection, select};
use crate::storage::{Reader, Storage};
use crate::tensor::{Array, Place, Tensor};
use crate::{npy, npz, safetensors};

pub struct TensorFile {
    storage: Arc<dyn Storage>,
    contents: Contents,
}

enum Contents {
    Npy(Layout, u64),
    Npz(npz::Archive, BTreeMap<String, usize>),
    Safetensors(BTreeMap<String, safetensors::Entry>),
}

pub enum Format {
    Npy,
    Npz,
    Safetensors,
}

impl Format {
    pub fn of(storage: &dyn Storage) -> Result<Format> {
        const LFS_POINTER: &[u8] = b"version https://git-lfs";
        let mut start = [0; LFS_POINTER.len()];
        let start = &mut start[..storage.size().min(LFS_POINTER.len() as u64) as usize];
        storage.read_at(0, start)?;
        // The length of a table may begin like a zip archive, but no table is 4 GB long.
        if start.get(4..=safetensors::TABLE_OFFSET) == Some(b"\0\0\0\0{") {
            Ok(Format::Safetensors)
        } else if start.starts_with(npy::MAGIC) {
            Ok(Format::Npy)
        } else if start.starts_with(npz::MAGIC) {
            Ok(Format::Npz)
        } else if start == LFS_POINTER {
            Err(Error::new("it is a Git LFS pointer; `git lfs pull` fetches the data"))
        } else if npy::MAGIC.starts_with(start) {
            Err(Error::new("it is empty or truncated"))
        } else {
            Err(Error::new("it is not a .npy file, nor an .npz or .safetensors archive"))
        }
    }
}

impl TensorFile {
    /// Reads no more than the headers.
    pub fn open(storage: Arc<dyn Storage>) -> Result<TensorFile> {
        let (mut reader, size) = (Reader::new(storage.clone()), storage.size());
        let contents = match Format::of(&*storage)? {
            Format::Npy => {
                let (layout, offset) = npy::read_header(&mut reader, size)?;
                Contents::Npy(layout, offset)
            }
            Format::Npz => {
                let archive = npz::Archive::open(reader, size)?;
                let table = archive.arrays().collect();
                Contents::Npz(archive, table)
            }
            Format::Safetensors => {
                Contents::Safetensors(safetensors::read_table(&*storage)?.into_iter().collect())
            }
        };
        Ok(TensorFile { storage, contents })
    }

    pub fn is_archive(&self) -> bool {
        !matches!(self.contents, Contents::Npy(..))
    }

    /// An archive needs a name, in which `*` stands for 0, 1, 2 and so on. A `.npy` file takes none.
    pub fn tensor(&self, name: Option<&str>) -> Result<Tensor<'_>> {
        let plain = |layout, offset| Array {
            layout,
            place: Place::Plain { storage: &*self.storage, offset },
        };
        match &self.contents {
            Contents::Npy(..) if let Some(name) = name => Err(Error::new(format!(
                "it is a .npy file, whose one array has no name; leave out {}",
                quoted(name)
            ))),
            Contents::Npy(layout, offset) => Ok(Tensor::of(plain(layout.clone(), *offset))),
            Contents::Npz(archive, table) => gather(select(table, name)?, |&index| {
                let (layout, member) = archive.array(index)?;
                Ok(Array { layout, place: Place::Zipped(member) })
            }),
            Contents::Safetensors(table) => {
                gather(select(table, name)?, |entry| Ok(plain(entry.layout()?, entry.offset)))
            }
        }
    }
}

fn gather<'file, T>(
    selection: Selection<T>,
    array: impl Fn(&T) -> Result<Array<'file>>,
) -> Result<Tensor<'file>> {
    let array = |name, entry| array(entry).map_err(|error| error.in_tensor(name));
    let layers = match selection {
        Selection::One(name, entry) => return array(name, entry).map(Tensor::of),
        Selection::Layers(layers) => layers,
    };
    let arrays =
        layers.iter().map(|&(name, entry)| array(name, entry)).collect::<Result<Vec<_>>>()?;
    let first = &arrays[0].layout.shape;
    if let Some(odd) = arrays.iter().position(|array| array.layout.shape != *first) {
        let [one, other] = [0, odd].map(|index| {
            format!("{} is {}", quoted(layers[index].0), spell_shape(&arrays[index].layout.shape))
        });
        return Err(Error::new(format!("its layers differ in shape: {one}, but {other}")));
    }
    let shape = [&[arrays.len() as u64], &first[..]].concat();
    limits::check_shape(&shape).map_err(Error::new)?;
    Ok(Tensor { shape, arrays })
}
