"""The plan language on one screen: for the manual, `query --help`, MCP and a language model's prompt."""

SYNTAX = """\
A plan is a start, then any steps, then at most one end, joined by |.
Starts:
  from("Heat", "Ronin")       these entities or values
  all(City)                   every entity of a type
  having(capital)             everything that has this relation
Steps:
  follow(PATH)                what the path leads to
  follow(PATH, others)        the same, leaving out the entities that the plan started at
  follow(PATH, repeat)        walk the path one or more times
  follow(r@since, to("X"))    a property of the r facts whose other end is X
  type(City)                  keep the entities of a type
  where(CONDITION)            keep those that meet it
  intersect(PLAN), except(PLAN), unite(PLAN)
  highest(VALUE), lowest(VALUE, 3)        the best, with ties
  group(VALUE, ...)           a group for each key; aggregates then range over a group's members
  order(VALUE descending, VALUE)          sort by each key in turn
  first, first(3), last, skip(3), nth(2)  a part of the order, else of the source's; ties stay together
  next, previous              the row after or before, in its table
  each(PATH)                  each member once for each related node, as a join
Ends:
  count, exists, or an aggregate such as sum(price * quantity)
  table(self, VALUE as "Heading")         a row for each member or group; the last column holds the answers
                              It may be followed by distinct, intersect, except, unite, count or exists.
  summary(count(), average(price))        one row for the whole set
  connection("Bo"), distance("Bo", via(knows, works_at), directed)    a shortest path, or its length
calculate((PLAN) - (PLAN)) is a whole plan with no start.
Conditions, joined by and, or, not and brackets:
  VALUE > VALUE               also <, <=, =, !=, >=; on the right, "Heat" is a name and may be a PLAN
  VALUE between 1 and 5       VALUE in PLAN       VALUE is missing       PATH (it leads somewhere)
  VALUE contains "x"          VALUE starts with "x"       VALUE ends with "x"
  Conditions and columns that go through the same related row are about one such row.
Values:
  PATH, 42, 3 hours, 2.5 kg, 1995-12-15, date("1995"), true, false, text("exact text"), (PLAN)
  + - * / with spaces around them; a date less a date is days, and today() - 30 days is a date
  count(), count(PATH), count(distinct VALUE), sum, average, median, minimum, maximum
  sum(VALUE where CONDITION), count(PATH in PLAN)
  round(VALUE, 2), floor, ceiling, absolute, convert(VALUE, "km"), either(VALUE, VALUE)
  length(VALUE), number, seconds
  year(VALUE), quarter, month, week, day, weekday, hour, minute: numbers
  calendar_month(VALUE), calendar_quarter, calendar_week, calendar_day: the period, with its year
  years_between(FROM, TO), months_between, today(), position()
Paths: r goes from subject to object, ^r from object to subject, r/s follows r then s, ^r[Order] reaches only
that type, r@since reads a property of the fact, and self stays put. Quote a name that holds spaces or
punctuation: "place of birth"; alone on the right of a comparison, write self/"place of birth"."""
