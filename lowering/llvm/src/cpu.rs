//! The processors that code can be generated for.

use std::ffi::CStr;

use inkwell::OptimizationLevel;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine};

const NATIVE: &str = "native";

/// LLVM aborts on a name that it does not know, and cannot be asked for those that it does. These
/// are all that `llc -mcpu=help` lists and that have 64 bits, which a test checks.
#[rustfmt::skip]
const FAMILIES: &[(Processor, &[&str])] = if cfg!(target_arch = "x86_64") {
    &[
        (SSE, &[
            "x86-64", "x86-64-v2", "amdfam10", "athlon-fx", "athlon64", "athlon64-sse3", "atom",
            "atom_sse4_2", "atom_sse4_2_movbe", "barcelona", "bonnell", "btver1", "core2",
            "core_2_duo_sse4_1", "core_2_duo_ssse3", "core_aes_pclmulqdq", "core_i7_sse4_2",
            "corei7", "generic", "goldmont", "goldmont-plus", "goldmont_plus", "k8", "k8-sse3",
            "nehalem", "nocona", "opteron", "opteron-sse3", "penryn", "silvermont", "slm",
            "tremont", "westmere",
        ]),
        (AVX, &[
            "x86-64-v3", "alderlake", "arrowlake", "arrowlake-s", "arrowlake_s", "bdver1", "bdver2",
            "bdver3", "bdver4", "broadwell", "btver2", "clearwaterforest", "core-avx-i",
            "core-avx2", "core_2nd_gen_avx", "core_3rd_gen_avx", "core_4th_gen_avx",
            "core_4th_gen_avx_tsx", "core_5th_gen_avx", "core_5th_gen_avx_tsx", "corei7-avx",
            "gracemont", "grandridge", "haswell", "ivybridge", "lunarlake", "meteorlake",
            "pantherlake", "raptorlake", "sandybridge", "sierraforest", "skylake", "wildcatlake",
            "znver1", "znver2", "znver3",
        ]),
        (AVX_512, &[
            "x86-64-v4", "cannonlake", "cascadelake", "cooperlake", "diamondrapids",
            "emeraldrapids", "graniterapids", "graniterapids-d", "graniterapids_d",
            "icelake-client", "icelake-server", "icelake_client", "icelake_server", "knl", "knm",
            "mic_avx512", "novalake", "rocketlake", "sapphirerapids", "skx", "skylake-avx512",
            "skylake_avx512", "tigerlake", "znver4", "znver5",
        ]),
    ]
} else {
    &[(NEON, &["generic"])]
};

/// The names that older releases of LLVM lack, with the first that has each.
const RECENT: [(&str, u32); 3] = [("diamondrapids", 20), ("novalake", 22), ("wildcatlake", 22)];

#[derive(Clone, Copy)]
pub struct Processor {
    /// How many f64 fit in a vector register.
    pub lanes: u64,
    pub vector_registers: u64,
}

const SSE: Processor = Processor { lanes: 2, vector_registers: 16 };
const AVX: Processor = Processor { lanes: 4, vector_registers: 16 };
const AVX_512: Processor = Processor { lanes: 8, vector_registers: 32 };
const NEON: Processor = Processor { lanes: 2, vector_registers: 32 };

#[derive(Clone)]
pub struct Cpu {
    pub name: String,
    /// As LLVM lists them, beyond those that the name implies.
    pub(crate) features: String,
    pub processor: Processor,
}

impl Cpu {
    pub fn names() -> impl Iterator<Item = &'static str> {
        let named = FAMILIES.iter().flat_map(|(_, names)| names.iter().copied());
        let (linked, ..) = inkwell::support::get_llvm_version();
        let is_known = move |name: &&str| {
            RECENT.iter().all(|(recent, since)| recent != name || linked >= *since)
        };
        std::iter::once(NATIVE).chain(named.filter(is_known))
    }

    /// `name` is one of [`Cpu::names`].
    pub fn named(name: &str) -> Cpu {
        match FAMILIES.iter().find(|(_, names)| names.contains(&name)) {
            Some(&(processor, _)) => {
                Cpu { name: name.to_owned(), features: String::new(), processor }
            }
            None => Cpu::native(),
        }
    }

    pub fn native() -> Cpu {
        let features = TargetMachine::get_host_cpu_features().to_string_lossy().into_owned();
        let has = |wanted| features.split(',').any(|feature| feature == wanted);
        let wider =
            [("+avx512f", AVX_512), ("+avx", AVX)].into_iter().find(|&(feature, _)| has(feature));
        let processor = wider.map_or(FAMILIES[0].0, |(_, processor)| processor);
        Cpu {
            name: TargetMachine::get_host_cpu_name().to_string_lossy().into_owned(),
            features,
            processor,
        }
    }

    pub(crate) fn machine(&self, level: OptimizationLevel) -> TargetMachine {
        static INITIALIZE: std::sync::Once = std::sync::Once::new();
        INITIALIZE.call_once(|| {
            skip_needless_passes();
            let parts = InitializationConfig {
                asm_parser: false,
                disassembler: false,
                ..Default::default()
            };
            // `initialize_native` would link in every target, and each adds to the time to start.
            #[cfg(target_arch = "x86_64")]
            Target::initialize_x86(&parts);
            #[cfg(target_arch = "aarch64")]
            Target::initialize_aarch64(&parts);
        });
        let triple = TargetMachine::get_default_triple();
        let target = Target::from_triple(&triple).expect("the native target has been initialized");
        let machine = target.create_target_machine(
            &triple,
            &self.name,
            &self.features,
            level,
            RelocMode::PIC,
            CodeModel::Small,
        );
        machine.expect("LLVM can generate code for this machine")
    }
}

/// These take a fifth of the code generator's time, and our loops run no faster for them. A
/// processor reorders instructions itself, and each loop has its addresses in its own block.
fn skip_needless_passes() {
    let words = [c"toyc", c"-enable-misched=false", c"-disable-post-ra", c"-disable-cgp"];
    // SAFETY: these are C strings, and no other thread has a target machine yet.
    unsafe {
        LLVMParseCommandLineOptions(
            words.len() as _,
            words.map(CStr::as_ptr).as_ptr(),
            c"".as_ptr(),
        );
    }
}
