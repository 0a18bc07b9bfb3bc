(* Lemmas on limits at +oo, and on how fast a function grows there. *)
Set Warnings "-ambiguous-paths".
Require Import Coquelicot.Coquelicot.
Require Export Farcheck.Trigonometry.

Lemma far_map (P Q : R -> Prop) : (forall x, P x -> Q x) -> eventually P -> eventually Q.
Proof. intros H [s A]; exists s; auto. Qed.
Lemma far_both (P Q : R -> Prop) : eventually P -> eventually Q -> eventually (fun x => P x /\ Q x).
Proof.
  intros [s A] [t B]; exists (Rmax s t); intros x H; apply Rmax_Rlt in H; split; [apply A | apply B]; tauto.
Qed.
Lemma far_always (P : R -> Prop) : (forall x, P x) -> eventually P. Proof. now exists 0. Qed.
Lemma far_apply (P Q : R -> Prop) : eventually (fun x => P x -> Q x) -> eventually P -> eventually Q.
Proof. intros A B; generalize (far_both _ _ A B); apply far_map; tauto. Qed.
Lemma far_beyond s : eventually (fun x => s < x). Proof. now exists s. Qed.
Lemma far_constant (P : Prop) : eventually (fun _ => P) = P.
Proof. apply iff_eq; split; [intros [s H]; apply (H (s + 1)); lra | now exists 0]. Qed.
Lemma far_given (A : Prop) (P : R -> Prop) : (A -> eventually P) -> eventually (fun x => A -> P x).
Proof. intro H; destruct (classic A) as [a |]; [apply (far_map P); auto | exists 0; tauto]. Qed.
Lemma far_each n (P : R -> R -> Prop) :
  each n (fun i => eventually (fun x => P x i)) -> eventually (fun x => each n (P x)).
Proof.
  rewrite each_count; intro H; apply (far_map (fun x => each (INR (count n)) (P x))); [intro; apply each_count |].
  induction (count n) as [| k IH]; [exists 0; intros; apply each_none |]; apply each_next in H as [A B].
  generalize (far_both _ _ (IH A) B); apply far_map; intro; apply each_next.
Qed.
Lemma far_not (P : R -> Prop) : eventually (fun x => ~ P x) -> ~ eventually P.
Proof. intros A B; rewrite <- (far_constant False); generalize (far_both _ _ A B); apply far_map; tauto. Qed.

Lemma approaches_is_lim f (l : R) : approaches f l <-> is_lim f p_infty l.
Proof.
  rewrite <- is_lim_spec; split; [intros H [m p]; exact (H m p) | intros H m p; exact (H (mkposreal m p))].
Qed.
Lemma approaches_tends f l : approaches f l -> tends f l.
Proof.
  intro A; split; [now exists l |]. assert (B : approaches f (limit f)) by (unfold limit; apply the_spec; now exists l).
  apply approaches_is_lim, is_lim_unique in A, B; congruence.
Qed.
Lemma converges_approaches f : converges f -> approaches f (limit f). Proof. exact (the_spec 0 _). Qed.
Lemma tends_approaches f l : tends f l -> approaches f l. Proof. intros [C <-]; now apply converges_approaches. Qed.
Lemma limit_definition f l : tends f l <-> approaches f l.
Proof. split; [apply tends_approaches | apply approaches_tends]. Qed.
Lemma approaches_ext f g l : eventually (fun x => f x = g x) -> approaches f l -> approaches g l.
Proof. intros E A m p; generalize (far_both _ _ E (A m p)); apply far_map; now intros x [->]. Qed.
Lemma approaches_constant c : approaches (fun _ => c) c. Proof. apply approaches_is_lim, is_lim_const. Qed.
Lemma approaches_add f g a b : approaches f a -> approaches g b -> approaches (fun x => f x + g x) (a + b).
Proof. rewrite !approaches_is_lim; apply is_lim_plus'. Qed.
Lemma approaches_mul f g a b : approaches f a -> approaches g b -> approaches (fun x => f x * g x) (a * b).
Proof. rewrite !approaches_is_lim; intros A B; exact (is_lim_mult f g p_infty a b A B I). Qed.
Lemma approaches_through g f a : approaches f a -> continuity_pt g a -> approaches (fun x => g (f x)) (g a).
Proof.
  rewrite !approaches_is_lim, continuity_pt_filterlim; intros A C; exact (filterlim_comp _ _ _ f g _ _ _ A C).
Qed.
Lemma approaches_div f g a b : approaches f a -> approaches g b -> b <> 0 -> approaches (fun x => f x / g x) (a / b).
Proof.
  intros A B N; apply approaches_mul, (approaches_through Rinv); auto.
  exact (continuity_pt_inv id b (slope_continuous _ _ _ (slope_variable b)) N).
Qed.
Lemma approaches_max f g a b : approaches f a -> approaches g b -> approaches (fun x => Rmax (f x) (g x)) (Rmax a b).
Proof.
  intros A B m p; generalize (far_both _ _ (A m p) (B m p)); apply far_map; intro.
  unfold Rmax; repeat destruct Rle_dec; split_Rabs; lra.
Qed.
Lemma approaches_min f g a b : approaches f a -> approaches g b -> approaches (fun x => Rmin (f x) (g x)) (Rmin a b).
Proof.
  intros A B m p; generalize (far_both _ _ (A m p) (B m p)); apply far_map; intro.
  unfold Rmin; repeat destruct Rle_dec; split_Rabs; lra.
Qed.
Lemma limit_of_sum n (f : matrix) l :
  each n (fun i => tends (fun x => f x i) (l i)) -> tends (fun x => sum n (f x)) (sum n l).
Proof.
  rewrite each_nat; intro H; apply approaches_tends; unfold sum; induction (count n); simpl.
  - apply approaches_constant.
  - apply approaches_add; auto using tends_approaches.
Qed.
Lemma limit_order f l start bound : (forall x, start < x -> f x <= bound) -> tends f l -> l <= bound.
Proof.
  intros H A; apply Rnot_lt_le; intro L; apply (far_not (fun x => start < x)), far_beyond.
  generalize (tends_approaches f l A _ (lt_gap L)); apply far_map; intros x N B; apply H in B; split_Rabs; lra.
Qed.
Lemma approaches_bounded f l : approaches f l -> ~ diverges f.
Proof. intros A D; refine (far_not _ _ (D (l + 1))); generalize (A 1 Rlt_0_1); apply far_map; intros; split_Rabs; lra. Qed.
Lemma finite_limit f l : approaches f l -> tends f l /\ ~ diverges f.
Proof. split; [now apply approaches_tends | now apply (approaches_bounded f l)]. Qed.

(* f is about c times x to the power k. *)
Definition grows f k c := approaches (fun x => f x * exp (- k * ln x)) c.
Ltac far_out := exists 0; intros x X; cbv beta.
Lemma grows_ext g {f k c} : grows f k c -> (forall x, g x = f x) -> grows g k c.
Proof. intros A E; revert A; apply approaches_ext; far_out; now rewrite E. Qed.
Lemma grows_level f c : grows f 0 c <-> approaches f c.
Proof. split; apply approaches_ext; far_out; rewrite Ropp_0, Rmult_0_l, exp_0; ring. Qed.
Lemma grows_approaches {f c} : grows f 0 c -> approaches f c. Proof. apply grows_level. Qed.
Lemma approaches_grows {f c} : approaches f c -> grows f 0 c. Proof. apply grows_level. Qed.
Lemma grows_constant c : grows (fun _ => c) 0 c. Proof. apply grows_level, approaches_constant. Qed.
Lemma grows_variable : grows (fun x => x) 1 1.
Proof.
  generalize (approaches_constant 1); apply approaches_ext; far_out.
  rewrite <- Ropp_mult_distr_l, Rmult_1_l, exp_Ropp, exp_ln; auto; field; lra.
Qed.
Lemma grows_add {f g k a b} : grows f k a -> grows g k b -> grows (fun x => f x + g x) k (a + b).
Proof. intros A B; generalize (approaches_add _ _ _ _ A B); apply approaches_ext; far_out; ring. Qed.
Lemma grows_mul {f g j k l a b} : grows f j a -> grows g k b -> l = j + k -> grows (fun x => f x * g x) l (a * b).
Proof.
  intros A B ->; generalize (approaches_mul _ _ _ _ A B); apply approaches_ext; far_out.
  rewrite Ropp_plus_distr, Rmult_plus_distr_r, exp_plus; ring.
Qed.
Lemma grows_div {f g j k l a b} :
  grows f j a -> grows g k b -> l = j - k -> b <> 0 -> grows (fun x => f x / g x) l (a / b).
Proof.
  intros A B -> N; generalize (approaches_div _ _ _ _ A B N); apply approaches_ext; far_out.
  replace (- (j - k) * ln x) with (- j * ln x + - (- k * ln x)) by ring.
  unfold Rdiv; rewrite exp_plus, exp_Ropp, Rinv_mult; ring.
Qed.
Lemma exp_small u m : 0 < m -> u < ln m -> Rabs (exp u - 0) < m.
Proof. intros p H; apply exp_increasing in H; rewrite exp_ln in H; auto; pose proof (exp_pos u); split_Rabs; lra. Qed.
Lemma ln_large k bound : 0 < k -> eventually (fun x => bound < k * ln x).
Proof.
  intro K; exists (exp (bound / k)); intros x H; apply ln_increasing in H; [| apply exp_pos].
  rewrite ln_exp in H; apply Rlt_div_l in H; lra.
Qed.
Lemma grows_slower {f j k c} : grows f j c -> j < k -> grows f k 0.
Proof.
  intros A L; assert (B : approaches (fun x => exp ((j - k) * ln x)) 0).
  { intros m p; generalize (ln_large _ (- ln m) (lt_gap L)); apply far_map; intros; apply exp_small; lra. }
  generalize (approaches_mul _ _ _ _ A B); rewrite Rmult_0_r; apply approaches_ext; far_out.
  rewrite Rmult_assoc, <- exp_plus; do 2 f_equal; ring.
Qed.
Lemma grows_abs {f k c} : grows f k c -> grows (fun x => Rabs (f x)) k (Rabs c).
Proof.
  intro A; generalize (approaches_through Rabs _ _ A (Rabs_continuous _)); apply approaches_ext; far_out.
  rewrite Rabs_mult, (Rabs_pos_eq (exp _)); auto; left; apply exp_pos.
Qed.
Lemma grows_sqrt l {f k c} : grows f k c -> k = l + l -> grows (fun x => sqrt (f x)) l (sqrt c).
Proof.
  intros A ->; generalize (approaches_through sqrt _ _ A (sqrt_continuous _)); apply approaches_ext; far_out.
  rewrite Ropp_plus_distr, Rmult_plus_distr_r, exp_plus, Rmult_comm, sqrt_mult_alt by apply square.
  rewrite sqrt_square; [ring | left; apply exp_pos].
Qed.
Lemma grows_neg {f k c} : grows f k c -> grows (fun x => - f x) k (- c).
Proof.
  intro A; generalize (approaches_through Ropp _ _ A (slope_continuous _ _ _ (neg_slope c I))).
  apply approaches_ext; far_out; ring.
Qed.
Lemma grows_above f k c : grows f k c -> 0 < c -> eventually (fun x => c / 2 * exp (k * ln x) < f x).
Proof.
  intros A C; assert (p : 0 < c / 2) by lra; generalize (A _ p); apply far_map; intros x H.
  apply Rlt_div_r; [apply exp_pos |]. rewrite <- Ropp_mult_distr_l, exp_Ropp in H; split_Rabs; lra.
Qed.
Lemma grows_positive f k c : grows f k c -> 0 < c -> eventually (fun x => 0 < f x).
Proof. intros A C; generalize (grows_above f k c A C); apply far_map; intro x; pose proof (exp_pos (k * ln x)); nra. Qed.
Lemma grows_diverges f k c : grows f k c -> 0 < k -> 0 < c -> diverges f.
Proof.
  intros A K C bound; generalize (far_both _ _ (grows_above f k c A C) (ln_large k (bound / (c / 2)) K)).
  apply far_map; intros x [H L]; apply (Rlt_div_l bound _ (c / 2)) in L; [| lra].
  pose proof (exp_ineq1_le (k * ln x)); nra.
Qed.
Lemma diverges_up f : diverges f -> ~ converges f /\ diverges f.
Proof. intro D; split; auto; intros [l A]; exact (approaches_bounded f l A D). Qed.
Lemma diverges_down f : diverges (fun x => - f x) -> ~ converges f /\ ~ diverges f.
Proof.
  intro D; split.
  - intros [l A]; exact (approaches_bounded _ _ (grows_approaches (grows_neg (approaches_grows A))) D).
  - intro U; refine (far_not _ _ (U 0)); generalize (D 0); apply far_map; intros; lra.
Qed.
Lemma exp_down f : diverges (fun x => - f x) -> approaches (fun x => exp (f x)) 0.
Proof. intros D m p; generalize (D (- ln m)); apply far_map; intros; apply exp_small; lra. Qed.
Lemma sigmoid_down f : diverges (fun x => - f x) -> approaches (fun x => sigmoid (f x)) 0.
Proof.
  intros D m p; generalize (exp_down f D m p); apply far_map; intro x.
  pose proof (sigmoid_exp (f x)); pose proof (sigmoid_range (f x) I); pose proof (exp_pos (f x)); split_Rabs; nra.
Qed.
Lemma sigmoid_up f : diverges f -> approaches (fun x => sigmoid (f x)) 1.
Proof.
  intros D m p; assert (E : diverges (fun x => - - f x)) by (intro b; generalize (D b); apply far_map; intros; lra).
  generalize (sigmoid_down _ E m p); apply far_map; intro x; pose proof (sigmoid_mirror (f x) I); split_Rabs; lra.
Qed.
