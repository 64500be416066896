# Writes formulas_from_r.json: what R makes of curves, gaps and updates. From the project's root:
#   Rscript tests/answers/formulas_from_r.R        (needs jsonlite)
suppressMessages({library(splines); library(jsonlite)})
rents <- read.csv("docs/data/rents.csv")
rents$age[c(3, 40, 77)] <- NA
rents$district[c(3, 8)] <- NA
new <- data.frame(area = c(5, 60, 400, 70), distance = c(2, NA, 30, 4), age = c(10, 45, NA, 80),
                  district = c("east", "river", "north", NA))
fits <- c(
  "ns(area)", "ns(area, 4)", "ns(log(area), df = 3) * district", "ns(age, df = 5) + distance",
  "0 + ns(area, df = 4, intercept = TRUE)", "ns(area, knots = c(80, 50))",
  "ns(area, df = 3, Boundary.knots = c(45, 90))", "ns(area, knots = 60, Boundary.knots = c(0, 200))",
  "ns(area, knots = quantile(area, c(0.2, 0.7)))",
  "bs(area)", "bs(area, df = 6)", "bs(age, df = 4, degree = 2) + distance",
  "bs(area, knots = seq(50, 90, by = 20), degree = 1)", "0 + bs(area, df = 5, intercept = TRUE)",
  "bs(area, df = 5, Boundary.knots = c(45, 90))", "bs(area, knots = c(60, 60))",
  "cut(area, 4)", "cut(distance, 3, dig.lab = 2, right = FALSE)", "cut(area, c(0, 50, 75, 1000))",
  "cut(area, c(-Inf, 50, 75, Inf))", "cut(area, c(0, 60, Inf), right = FALSE)",
  "cut(area, c(0, 50, 75, 460), right = FALSE, include.lowest = TRUE)",
  "cut(area, quantile(area), include.lowest = TRUE)", "cut(area, c(0, 50, 75, 500), labels = FALSE)",
  "cut(age, seq(-1, 119, length.out = 4), labels = c('new', 'mid', 'old')) * area",
  "poly(area, 2, coefs = list(alpha = c(70, 75), norm2 = c(1, 120, 5e4, 4e7)))",
  "ifelse(district == 'east', distance, 0)", "ifelse(area > 90, age, area)",
  "is.na(age) + ifelse(is.na(age), 0, age)", "I(!is.na(district)) + area",
  "I(area > 60 | age > 40)", "I(area > 60 & age > 40)", "I(!(distance > 3 & age > 40))",
  "I(district %in% c('east', 'north'))", "I(district %in% c('east', NA))", "I(age %in% 10:40)",
  "I((age > 40) %in% c(1))", "I((age > 40) %in% FALSE)", "ifelse(area > 100, NA, area)",
  "ifelse(is.na(district), 'unknown', district)", "I(age^0 * area)", "pmax(age, area)",
  "qlogis(area/500) + plogis(distance)"
)
updates <- list(
  c("y ~ a + b + c", ". ~ . - b"), c("y ~ a * b", "~ . - a:b + c"), c("y ~ a * b", ". ~ . - a"),
  c("y ~ a + b", "log(.) ~ .^2"), c("y ~ a + b", ". ~ . * c"), c("y ~ a + b", "z ~ c + ."),
  c("y ~ 0 + a", ". ~ . + b"), c("y ~ a - 1", ". ~ . + 1"), c("y ~ a", ". ~ . - a"),
  c("y ~ a", ". ~ 0"), c("y ~ 1", ". ~ . + a"), c("y/z ~ a", "sqrt(.) ~ ."), c("y - z ~ a", "2 * . ~ ."),
  c("y ~ I(a > 1) + log(b)", ". ~ . + c - log(b)"), c("y ~ a/b", ". ~ . - z"), c("y ~ a + b", ". ~ .:c")
)
fit_answer <- function(right) {
  fit <- lm(as.formula(paste("rent ~", right)), rents)
  relearned <- grepl("^cut\\(\\w+, (\\d|quantile)", right)  # R would cut the new rows afresh
  list(formula = paste("rent ~", right), names = names(coef(fit)), n = nobs(fit),
       coefficients = unname(coef(fit)),
       predictions = if (!relearned) unname(suppressWarnings(predict(fit, new))))
}
update_answer <- function(case) c(case, deparse(update(as.formula(case[1]), as.formula(case[2]))))
as_lines <- function(x) paste(sapply(x, toJSON, digits = I(12), na = "null", null = "null",
                                     auto_unbox = TRUE), collapse = ",\n")
writeLines(c('{"fits": [', as_lines(lapply(fits, fit_answer)), '], "updates": [',
             as_lines(lapply(updates, update_answer)), "]}"), "tests/answers/formulas_from_r.json")
