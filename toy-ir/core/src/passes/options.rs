//! The numbers that steer a pass, written `name{option=2}` on the command line.

/// An option that a pass declares.
pub struct PassOption {
    pub name: &'static str,
    /// What it means, for `--list-passes` and the reference.
    pub summary: &'static str,
}

/// The options that are given to the pass that runs next. The pass knows their defaults.
#[derive(Clone, Default)]
pub struct PassOptions(Vec<(&'static str, u64)>);

impl PassOptions {
    pub fn set(&mut self, name: &'static str, value: u64) {
        self.0.retain(|&(known, _)| known != name);
        self.0.push((name, value));
    }

    pub fn get(&self, name: &str) -> Option<u64> {
        self.iter().find_map(|(known, value)| (known == name).then_some(value))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.0.iter().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_value_wins() {
        let mut options = PassOptions::default();
        options.set("size", 1);
        options.set("size", 2);
        assert_eq!((options.get("size"), options.get("other")), (Some(2), None));
        assert_eq!(options.iter().count(), 1);
    }
}
