// Sets the content model of bayesgui/_presenting/report/content.py. Strings from JSON are never read as markup.
#let report = json(bytes(sys.inputs.report))
#let muted = luma(90)

#set document(title: report.title, author: if report.author == "" { () } else { report.author })
// A long name with no blank in it would run off the page, or into the next column.
#let long-words(length) = regex("[!-~]{" + str(length) + ",}")
#let split-anywhere(word) = word.text.clusters().join(box())
#show long-words(70): split-anywhere
// A range such as 35–79%, or p = 0.02, stays on one line.
#show regex("[0-9.]+–[0-9.]+%?|\\b[np] [=<>] [0-9.,]+"): box
#set page(
  paper: (A4: "a4", Letter: "us-letter").at(report.paper),
  margin: (x: 22mm, top: 20mm, bottom: 24mm),
  footer: context text(8.5pt, muted, grid(
    columns: (1fr, auto), column-gutter: 2em, report.title, counter(page).display("1 of 1", both: true),
  )),
)
#set text(font: ("Libertinus Serif", ..report.fonts), size: 10pt, lang: "en", ligatures: false)
#set par(spacing: 0.95em, leading: 0.58em)
#show heading: set text(12pt)
#show heading.where(level: 2): set text(10pt)
#show heading: set block(above: 1.4em, below: 0.8em)

#let paragraph(it) = {
  let body = { if it.lead != "" { strong(it.lead) + " " }; it.text }
  if it.style == "answer" {
    block(fill: rgb("#e8f1f8"), inset: 11pt, width: 100%, text(13pt, strong(body)))
  } else if it.style == "code" {
    block(fill: luma(245), inset: 6pt, width: 100%, raw(it.text))
  } else if it.style == "note" {
    text(8.5pt, muted, par(body))
  } else if it.style == "subheading" {
    heading(level: 2, it.text)
  } else if it.style == "reference" {
    block(spacing: 0.55em, text(8.5pt, grid(columns: (2.2em, 1fr), it.lead, it.text)))
  } else {
    block(sticky: it.text.ends-with(":"), par(body))
  }
}

#let label-of(kind) = {
  counter(kind).step()
  context strong[#kind #report.prefix#counter(kind).display().]
}

#let is-long(it) = it.rows.len() > 16 or it.rows.flatten().map(str.len).sum(default: 0) > 2000

#let cells-of((row, indented, next-indented)) = if indented {
  (pad(left: 1em, row.first()), ..row.slice(1))
} else if next-indented and row.slice(1).all(cell => cell == "") {
  // A name over its rows stays with them, and is repeated if they go on to the next page.
  table.header(level: 2, ..row)
} else {
  row
}

#let table-of(it) = block(breakable: is-long(it), above: 1.5em, below: 1.5em, width: 100%, {
  let count = it.headings.len()
  let note = if it.note != "" { block(above: 0.7em, text(8pt, muted, it.note)) }
  set text(9pt)
  // Beneath a long table, its note could be left alone on the next page.
  block(sticky: true, below: 0.7em)[#label-of("Table") #it.title #if is-long(it) { note }]
  set text(if count > 8 { 8pt } else { 9pt })
  // Many long headings do not fit side by side, so they are turned upright.
  let upright = count > 7 and it.headings.join(" ").split(" ").any(word => word.len() > 10)
  let turned(body) = rotate(-90deg, reflow: true, box(width: 40mm, align(left, body)))
  let titled(name) = if upright { turned(strong(name)) } else { strong(name) }
  {
    show long-words(if upright { 30 } else { calc.max(calc.quo(90, count), 11) }): split-anywhere
    table(
      columns: count,
      stroke: none,
      inset: (x: if count > 6 { 3.5pt } else { 7pt }, y: 2.7pt),
      align: (x, y) => (if it.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
      table.header(
        table.hline(stroke: 0.8pt),
        strong(it.headings.first()),
        ..it.headings.slice(1).map(titled),
        table.hline(stroke: 0.4pt),
      ),
      ..it.rows.zip(it.indented, it.indented.slice(calc.min(1, it.rows.len())) + (false,)).map(cells-of).flatten(),
      table.hline(stroke: 0.8pt),
    )
  }
  if not is-long(it) { note }
})

#let figure-of(it) = block(breakable: false, above: 1.5em, below: 1.5em, width: 100%, {
  align(center, image(bytes(it.svg), format: "svg", alt: it.title))
  text(9pt)[#label-of("Figure") #it.title. #it.caption]
})

#let blocks(items) = for it in items {
  (paragraph: paragraph, table: table-of, figure: figure-of).at(it.type)(it)
}

#let page-one = {
  block(below: 1em, text(21pt, strong(report.title)))
  block(below: 1.6em, text(muted, report.byline))
  set text(11pt)
  blocks(report.summary)
}
#page-one
#if report.sections.len() > 0 and report.summary.len() > 0 { pagebreak() }
#for section in report.sections {
  heading[#section.number#h(0.7em)#section.title]
  blocks(section.blocks)
}
