//! A page as SVG, with its text kept as text.

use std::io::{Result, Write};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Anchor, Colour, Mark, Page, SIGNATURE, Text, font::FAMILY};

impl Page {
    pub fn write_svg(&self, out: &mut impl Write) -> Result<()> {
        let [width, height] = self.size;
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {SIGNATURE} -->")?;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FAMILY}" stroke-linecap="round" stroke-linejoin="round">"#
        )?;
        writeln!(out, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        for mark in &self.marks {
            match mark {
                Mark::Stroke(pen, runs) => {
                    let (colour, width) = (hex(pen.colour), pen.width);
                    write!(out, r#"<path fill="none" stroke="{colour}" stroke-width="{width}""#)?;
                    if let Some([dash, gap]) = pen.dashes() {
                        write!(out, r#" stroke-dasharray="{dash} {gap}""#)?;
                    }
                    write!(out, r#" d=""#)?;
                    for run in runs {
                        for (index, [x, y]) in run.iter().enumerate() {
                            write!(out, "{}{x:.2} {y:.2}", if index == 0 { "\nM" } else { " " })?;
                        }
                        write!(out, "{}", if run.len() == 1 { "h0" } else { "" })?;
                    }
                    writeln!(out, r#""/>"#)?;
                }
                Mark::Text(text) => write_text(out, text)?,
                Mark::Image(image, [x, y], [width, height]) => {
                    let mut png = Vec::new();
                    image.write_png(&mut png)?;
                    writeln!(
                        out,
                        r#"<image x="{x:.2}" y="{y:.2}" width="{width}" height="{height}" preserveAspectRatio="none" xlink:href="data:image/png;base64,{}"/>"#,
                        BASE64_STANDARD.encode(png)
                    )?;
                }
            }
        }
        writeln!(out, "</svg>")
    }
}

fn write_text(out: &mut impl Write, text: &Text) -> Result<()> {
    let Text { at: [x, y], size, .. } = text;
    write!(out, r#"<text x="{x:.2}" y="{y:.2}" font-size="{size}" fill="{}""#, hex(text.colour))?;
    match text.anchor {
        Anchor::Start => {}
        Anchor::Middle => write!(out, r#" text-anchor="middle""#)?,
        Anchor::End => write!(out, r#" text-anchor="end""#)?,
    }
    if text.is_bold {
        write!(out, r#" font-weight="bold""#)?;
    }
    if text.is_turned {
        write!(out, r#" transform="rotate(-90 {x:.2} {y:.2})""#)?;
    }
    let escaped = text.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    writeln!(out, ">{escaped}</text>")
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
