package dev.benchwhy.words

/** The code under test. */
object Words {
  def longest(words: Vector[String]): String = words.maxBy(_.length)

  def letters(words: Vector[String]): Int = words.iterator.map(_.length).sum
}
