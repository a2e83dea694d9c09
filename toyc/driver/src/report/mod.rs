//! Renders diagnostics, for people with ariadne and for programs on one line each.

mod excerpt;

use ariadne::{Color, Config, IndexType, Report, ReportKind};
use strum::{EnumMessage, IntoStaticStr, VariantArray};
use toy_source::{Diagnostic, Label, Severity, Source, limits};

use self::excerpt::Excerpt;

/// The name of a source that came from standard input.
pub const STANDARD_STREAM: &str = "-";

#[derive(Clone, Copy, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum ErrorFormat {
    /// With the source, labels and help
    Human,
    /// One line each: file:line:column: error: message
    Short,
}

#[derive(Clone, Copy)]
pub struct Renderer {
    pub format: ErrorFormat,
    pub colour: bool,
}

impl Renderer {
    /// For people, where there is no terminal.
    pub const PLAIN: Renderer = Renderer { format: ErrorFormat::Human, colour: false };

    pub fn render(self, source: &Source, diagnostics: &[Diagnostic]) -> String {
        let mut diagnostics = diagnostics.iter();
        let shown = diagnostics.by_ref().take(limits::REPORTED_PROBLEMS);
        let mut text: String =
            shown.map(|diagnostic| self.render_one(source, diagnostic)).collect();
        if diagnostics.next().is_some() && self.format == ErrorFormat::Human {
            text += &format!("Only the first {} problems are shown.\n", limits::REPORTED_PROBLEMS);
        }
        text
    }

    fn render_one(self, source: &Source, diagnostic: &Diagnostic) -> String {
        let position = source.position(diagnostic.span.start);
        let place = format!("{}:{}:{}", display_name(source), position.line, position.column);
        if self.format == ErrorFormat::Human {
            return self.draw(source, diagnostic, &place);
        }
        let severity = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        format!("{place}: {severity}: {}\n", printable(&diagnostic.message))
    }

    fn draw(self, source: &Source, diagnostic: &Diagnostic, place: &str) -> String {
        let file = display_name(source);
        let mut labels = diagnostic.labels.clone();
        if labels.iter().all(|label| label.span != diagnostic.span) {
            labels.push(Label { span: diagnostic.span, text: "here".to_owned() });
        }
        labels.sort_by_key(|label| label.span.start);
        let excerpt = Excerpt::around(source, labels.iter().map(|label| label.span));
        let focus = excerpt.range(diagnostic.span);

        let config = Config::new().with_index_type(IndexType::Byte).with_color(self.colour);
        // A custom kind would be coloured whatever the configuration says.
        let (kind, colour) = match diagnostic.severity {
            Severity::Error => (ReportKind::Error, Color::Red),
            Severity::Warning => (ReportKind::Warning, Color::Yellow),
        };
        let mut report = Report::build(kind, (file.as_str(), focus.clone())).with_config(config);
        report.set_message(printable(&diagnostic.message));
        for label in labels {
            let colour = if label.span == diagnostic.span { colour } else { Color::Blue };
            let drawn = ariadne::Label::new((file.as_str(), excerpt.range(label.span)));
            report.add_label(drawn.with_message(printable(&label.text)).with_color(colour));
        }
        report.with_notes(diagnostic.note.iter().flat_map(|note| note.lines()).map(printable));
        report.with_helps(diagnostic.help.iter().map(|help| printable(help)));

        let mut drawn = Vec::new();
        let text = (file.as_str(), ariadne::Source::from(&excerpt.text));
        report.finish().write(text, &mut drawn).expect("writing to memory cannot fail");
        // ariadne counts the column in the clipped line.
        let line = source.position(diagnostic.span.start).line;
        let miscounted = format!(" {file}:{line}:{} ", excerpt.column(focus.start));
        let drawn = String::from_utf8_lossy(&drawn).replacen(&miscounted, &format!(" {place} "), 1);
        drawn.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }
}

pub(crate) fn display_name(source: &Source) -> String {
    match source.name() {
        STANDARD_STREAM => "<stdin>".to_owned(),
        name => name.chars().map(excerpt::visible).collect(),
    }
}

/// Messages quote the input, which may be long, or hold what a terminal would obey.
pub fn printable(text: &str) -> String {
    const KEPT_AT_EACH_END: usize = 120;
    let mut characters: Vec<char> = text.chars().map(excerpt::visible).collect();
    if characters.len() > 2 * KEPT_AT_EACH_END {
        characters.splice(KEPT_AT_EACH_END..characters.len() - KEPT_AT_EACH_END, ['…']);
    }
    characters.into_iter().collect()
}
